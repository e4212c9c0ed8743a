"""The sentences of a JSON record, given as strings or as objects, with their labels."""

from __future__ import annotations

from typing import Any

from sentwise.document import Document, Sentence
from sentwise.formats.readers.json_values import BadValue, safe_text, string, wrong_type
from sentwise.formats.readers.labels import is_weight, set_labels


def take_sentences(items: Any, record: dict[str, Any]) -> Document:
    """A document of the sentences in `items`. Removes from `record` the fields that it uses."""
    if not isinstance(items, list):
        raise wrong_type('"sentences"', "a list", items)
    if items and isinstance(items[0], dict):
        document = _from_objects(items, string(record.pop("text", None), '"text"'))
    else:
        for number, item in enumerate(items, 1):
            if not isinstance(item, str):
                raise wrong_type(f"sentence {number}", "a string", item)
        document = Document.from_sentences(map(safe_text, items))

    sentences = document.sentences
    for index, label in enumerate(_take_list(record, "labels", len(items))):
        set_labels(sentences[index], _labels(label, index + 1))
    for index, weight in enumerate(_take_list(record, "confs", len(items))):
        sentences[index].weight = _number(weight, f'item {index + 1} of "confs"')
    sections = record.get("sections")
    if (
        isinstance(sections, list)
        and len(sections) == len(items)
        and all(isinstance(section, str | None) for section in sections)
    ):
        for sentence, section in zip(sentences, record.pop("sections"), strict=True):
            sentence.section = safe_text(section) if section else None
    return document


def _take_list(record: dict[str, Any], key: str, count: int) -> list[Any]:
    values = record.pop(key, None)
    if values is None:
        return []
    if not isinstance(values, list):
        raise wrong_type(f'"{key}"', "a list", values)
    if len(values) != count:
        raise BadValue(f'"sentences" and "{key}" differ in length: {count} and {len(values)}')
    return values


def _labels(value: Any, number: int) -> list[str]:
    if value is None:
        return []
    labels = value if isinstance(value, list) else [value]
    for label in labels:
        if type(label) not in (str, int):
            raise wrong_type(f"the label of sentence {number}", "a string or an integer", label)
    return [safe_text(str(label)) for label in labels]


def _number(value: Any, what: str) -> float:
    if not is_weight(value):
        raise wrong_type(what, "a number that is 0 or more", value)
    return float(value)


def _from_objects(items: list[Any], text: str) -> Document:
    sentences = [_sentence(item, number) for number, item in enumerate(items, 1)]
    joined = not text
    if joined:
        text = " ".join(sentence.text for sentence in sentences)
    position = 0
    for number, (sentence, item) in enumerate(zip(sentences, items, strict=True), 1):
        start = position + (number > 1) if joined else item.get("start")
        if not (
            type(start) is int
            and position <= start <= len(text)
            and text.startswith(sentence.text, start)
        ):
            start = text.find(sentence.text, position)
        if start < 0:
            raise BadValue(
                f'sentence {number} is not in the record\'s "text", or is out of order. '
                'Make them agree, or remove "text"'
            )
        sentence.start = start
        sentence.end = position = start + len(sentence.text)
    return Document(text=text, sentences=sentences)


def _sentence(item: Any, number: int) -> Sentence:
    if not isinstance(item, dict):
        raise wrong_type(f"sentence {number}", "an object like the first", item)
    of = f"of sentence {number}"
    if not isinstance(item.get("text"), str):
        raise wrong_type(f'"text" {of}', "a string", item.get("text"))
    sentence = Sentence(
        text=safe_text(item["text"]),
        start=0,
        end=0,
        heading=string(item.get("heading"), f'"heading" {of}') or None,
        section=string(item.get("section"), f'"section" {of}') or None,
    )
    set_labels(sentence, _labels(item.get("label"), number))
    if not sentence.gold:
        set_labels(sentence, _labels(item.get("allowed"), number))
    if item.get("confidence") is not None:
        sentence.confidence = _number(item["confidence"], f'"confidence" {of}')
    if is_weight(item.get("score")):
        sentence.score = float(item["score"])
    if item.get("weight") is not None:
        sentence.weight = _number(item["weight"], f'"weight" {of}')
    if (probabilities := item.get("probabilities")) is not None:
        if not isinstance(probabilities, dict):
            raise wrong_type(f'"probabilities" {of}', "an object", probabilities)
        sentence.probabilities = {
            safe_text(label): _number(value, f"a probability {of}")
            for label, value in probabilities.items()
        }
    return sentence
