"""Gather the votes on each sentence, and find the test questions among the sentences."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sentwise.document import Origin
from sentwise.errors import InputError
from sentwise.evaluation.crowd.rows import read_rows
from sentwise.evaluation.statistics import fingerprint
from sentwise.formats.readers import read_labelled
from sentwise.formats.readers.inputs import Input, Paths, find_inputs


@dataclass(slots=True, kw_only=True)
class Ballot:
    """One sentence and the votes on it."""

    document: str
    number: int
    text: str
    origin: Origin
    votes: dict[str, str] = field(default_factory=dict)
    """Each worker's label."""
    gold: tuple[str, ...] = ()
    """The right answers, if this is a test question."""


class _Question(NamedTuple):
    document: str
    number: int | None
    text: str
    gold: tuple[str, ...]
    origin: Origin
    whole: tuple[str, ...] = ()
    """From labelled data, the fingerprints of its document's sentences, which `number` indexes."""


class Poll:
    """All that the votes and the test questions say."""

    def __init__(self, votes: Paths, questions: Paths) -> None:
        self.documents: dict[str, dict[int, Ballot]] = defaultdict(dict)
        self.rows = 0
        self.oddities: defaultdict[str, list[Origin]] = defaultdict(list)
        """The places where each thing worth a warning was met."""
        self._spellings: dict[str, str] = {}
        asked = [question for file in find_inputs(questions) for question in _questions(file)]
        # The questions come first, so that a label is spelled as they spell it.
        asked = [q._replace(gold=tuple(self._spelled(g, q.origin) for g in q.gold)) for q in asked]
        for file in find_inputs(votes):
            self._read_votes(file)
        self.ballots = [ballot for part in self.documents.values() for ballot in part.values()]
        self._mark(asked)

    def _spelled(self, label: str, origin: Origin) -> str:
        spelling = self._spellings.setdefault(label.casefold(), label)
        if spelling != label:
            self.oddities[f"Labels {label!r}, read as {spelling!r}"].append(origin)
        return spelling

    def _read_votes(self, file: Input) -> None:
        before = self.rows
        for row in read_rows(file):
            self.rows += 1
            worker, document, text = row.need("worker"), row.need("document"), row.need("text")
            number, label = row.number(), row.get("label")
            new = Ballot(document=document, number=number, text=text, origin=row.origin)
            ballot = self.documents[document].setdefault(number, new)
            if ballot.text != text and fingerprint(ballot.text) != fingerprint(text):
                raise row.origin.error(
                    f"sentence {number} of document {document!r} has another text in "
                    f"{', '.join(ballot.origin)}. Give each document an id of its own"
                )
            if not label:
                self.oddities["Votes with no label, left out"].append(row.origin)
            elif worker in ballot.votes:
                self.oddities["Repeated votes, of which the first counts"].append(row.origin)
            else:
                ballot.votes[worker] = self._spelled(label, row.origin)
        if self.rows == before:
            raise InputError(file.name, "the file has no votes")

    def _mark(self, questions: list[_Question]) -> None:
        by_text = defaultdict(list)
        for ballot in self.ballots:
            by_text[fingerprint(ballot.text)].append(ballot)
        times_asked = Counter(fingerprint(question.text) for question in questions)
        by_whole = defaultdict(list)
        for numbered in self.documents.values():
            ballots = [numbered[number] for number in sorted(numbered)]
            by_whole[tuple(fingerprint(ballot.text) for ballot in ballots)].append(ballots)
        for question in questions:
            found: Ballot | None
            if copies := by_whole[question.whole]:
                alike = [ballots[question.number or 0] for ballots in copies]
                found = _likeliest(question, alike, may_stray=True)
            elif question.text:
                key = fingerprint(question.text)
                found = _likeliest(question, by_text[key], may_stray=times_asked[key] == 1)
            else:
                found = self.documents.get(question.document, {}).get(question.number or 0)
            if found is None or not found.votes:
                self.oddities["Test questions that nobody answered"].append(question.origin)
            elif found.gold and found.gold != question.gold:
                raise question.origin.error("an earlier line gives this question another answer")
            else:
                found.gold = question.gold
        if not any(ballot.gold for ballot in self.ballots):
            raise InputError(
                questions[0].origin.file if questions else "",
                "no vote answers a test question, so no worker can qualify. The votes must "
                "include those on the questions, with the same text or the same id and number",
            )


def _likeliest(question: _Question, alike: list[Ballot], *, may_stray: bool) -> Ballot | None:
    """Of the sentences with a question's text, the one that it means."""
    own = [ballot for ballot in alike if ballot.document == question.document]
    if len(own) > 1 and not question.whole:
        own = [ballot for ballot in own if ballot.number == question.number] or own
    found = own or alike
    if len(found) > 1 or (found and not own and not may_stray):
        raise question.origin.error(
            f"the text {question.text[:60]!r} stands more than once. "
            "Give the question the document id and sentence number that the votes use"
        )
    return found[0] if found else None


def _questions(file: Input) -> Iterator[_Question]:
    """From a table like the votes', or from any labelled data that `train` reads."""
    if not _is_table(file):
        for document in read_labelled(file.name):
            whole = tuple(fingerprint(sentence.text) for sentence in document.sentences)
            for index, s in enumerate(document.sentences):
                if s.gold:
                    yield _Question(document.id, index, s.text, s.gold, document._origin, whole)
        return
    for row in read_rows(file):
        gold = tuple(label.strip() for label in row.need("label").split("|"))
        text = row.get("text") if row.has("text") else ""
        if text.isdecimal() and not row.has("number"):  # The column "sentence" holds numbers.
            yield _Question(row.need("document"), int(text[:18]), "", gold, row.origin)
        elif text:
            name = row.get("document") if row.has("document") else ""
            number = row.number() if row.has("number") else None
            yield _Question(name, number, text, gold, row.origin)
        else:
            yield _Question(row.need("document"), row.number(), "", gold, row.origin)


def _is_table(file: Input) -> bool:
    if file.size is None:
        raise InputError(file.name, "the test questions must be a file, not a pipe")
    with suppress(InputError):
        for row in read_rows(file):
            return row.has("label") and (row.has("text") or row.has("number"))
    return False
