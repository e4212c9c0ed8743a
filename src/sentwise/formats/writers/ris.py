"""Write RIS for a reference manager: every field kept, and the abstract given headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from sentwise.document import NOT_ENGLISH, Document, Sentence
from sentwise.formats.writers.base import Writer
from sentwise.formats.writers.wording import as_text, is_summary

_Field = tuple[str, str]

_META_TAGS = {
    "authors": "AU",
    "year": "PY",
    "journal": "T2",
    "volume": "VL",
    "issue": "IS",
    "pages": "SP",
    "doi": "DO",
    "url": "UR",
    "keywords": "KW",
    "pmid": "AN",
}
_ONE_A_LINE = {"AU", "A1", "A2", "A3", "A4", "KW", "UR"}
_HEADINGS = {"method": "METHODS", "result": "RESULTS", "conclusion": "CONCLUSIONS"}
_TAG = re.compile(r"[A-Z][A-Z0-9]")
_WORD = re.compile(r"\w+")
# Everything that some program takes for the end of a line, and the other control codes.
_BREAKS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]+")


class RisWriter(Writer):
    def add(self, document: Document) -> None:
        fields = list(_own_fields(document) if document._ris else _mapped_fields(document))
        kind = next((value for tag, value in fields if tag == "TY" and value), "JOUR")
        fields = [field for field in _with_headings(fields, document) if field[0] != "TY"]
        lines = (
            f"{tag}  - {_BREAKS.sub(' ', as_text(value)).strip()}\r\n"
            for tag, value in [("TY", kind), *fields, ("ER", "")]
        )
        self.file.write("".join(lines).encode() + b"\r\n")


def _own_fields(document: Document) -> Iterator[_Field]:
    for tag, value in document._ris:
        if tag in _ONE_A_LINE:  # EndNote writes a list as lines under one tag.
            yield from ((tag, line) for line in value.splitlines() if line.strip())
        elif not _TAG.fullmatch(tag):
            yield "N1", f"{tag}: {value}"
        elif tag != "ER":
            yield tag, value


def _mapped_fields(document: Document) -> Iterator[_Field]:
    fields = [("ID", document.id), ("TI", document.title), ("AB", document.text)]
    for key, value in document.meta.items():
        tag, text = _META_TAGS.get(key), as_text(value)
        if tag in _ONE_A_LINE and isinstance(value, list | tuple):
            fields += [(tag, as_text(item)) for item in value]
        elif tag in ("AU", "KW"):
            fields += [(tag, item) for item in text.split(";")]
        elif text:
            fields.append((tag, text) if tag else ("N1", f"{key}: {text}"))
    return (field for field in fields if field[1].strip())


def _with_headings(fields: list[_Field], document: Document) -> list[_Field]:
    """The fields, with the labelled abstract in the place of the one that was read."""
    if is_summary(document):
        return [*fields, ("N1", f"Summary: {' '.join(s.text for s in document.sentences)}")]
    if not document.sentences or NOT_ENGLISH in document.flags:
        return fields
    abstract = " ".join(_headed_runs(document.sentences))
    originals = {tag: " ".join(v for t, v in fields if t == tag and v) for tag in ("AB", "N2")}
    present = [tag for tag, text in originals.items() if text]
    same = [tag for tag in present if _WORD.findall(originals[tag]) == _WORD.findall(document.text)]
    source = [*same, *present, "AB"][0]
    place = next((i for i, (tag, _) in enumerate(fields) if tag == source), len(fields))
    kept = [field for field in fields if field[0] != source]
    kept.insert(place, (source, abstract))
    original = originals[source] or document.text
    # The document may hold only some of its sentences, as after --only.
    words = iter(_WORD.findall(abstract))
    if not all(word in words for word in _WORD.findall(original)):
        kept.append(("N1", f"Original abstract: {original}"))
    return kept


def _headed_runs(sentences: list[Sentence]) -> Iterator[str]:
    for heading, run in groupby(sentences, _heading):
        text = " ".join(sentence.text for sentence in run)
        has_it = text.upper().startswith(f"{heading.upper()}:")
        yield f"{heading}: {text}" if heading and not has_it else text


def _heading(sentence: Sentence) -> str:
    """The author's own heading where there is one, or else the label's."""
    if sentence.heading:
        return sentence.heading.rstrip(": ")
    label = sentence.label or ""
    return _HEADINGS.get(label, label.upper())
