"""The state file of `--resume`: what the model made of each record, noted as a job runs.

It is JSON Lines, and only grows. An object describes the job, and the last such one counts. An
array is one record's checksum, flags and sentences, without their text. A resumed job reads its
input again, gives the records that are done their noted results, and writes its output afresh.
So every format can be resumed, and it never matters where the partial file was cut off.
"""

from __future__ import annotations

import json
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

from sentwise.cli.job import Job, absolute
from sentwise.document import Document, Sentence
from sentwise.errors import InputError, SentwiseError
from sentwise.formats.writers.partial import PartialFile, cannot_write

FORMAT_VERSION = 1

_encode = json.JSONEncoder(separators=(",", ":")).encode


class Journal:
    def __init__(
        self, partial: PartialFile, inputs: list[str], files: list[str], *, resume: bool
    ) -> None:
        """`inputs` are as the user gave them, and `files` are the files that they stand for."""
        self._partial, self._path = partial, partial.state_path
        self._earlier: Job | None = None
        self._file: BinaryIO | None = None
        self._kept_bytes = 0
        self.done = 0
        """How many records an earlier run has noted."""
        if resume and self._path.exists():
            self._scan()
        self.files = self._without_leftovers(files)
        self.inputs = inputs if self.files == files else self.files

    def __enter__(self) -> Journal:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._file:
            with suppress(OSError):  # Each line was flushed, and any fault was reported then.
                self._file.close()
        if error is None:
            self._path.unlink(missing_ok=True)
        elif self._file:
            error.add_note("To go on from there, run the command again with --resume.")

    def results(
        self,
        job: Job,
        documents: Iterator[Document],
        work: Callable[[Iterator[Document]], Iterator[Document]],
    ) -> Iterator[Document]:
        """What `work`, which is lazy, makes of the documents. It sees only those not yet done."""
        if self._earlier and (change := job.change_since(self._earlier)):
            raise self._refusal(change)
        checksums: deque[int] = deque()

        def remaining() -> Iterator[Document]:
            for document in documents:
                checksums.append(_checksum(document))
                yield document

        def old_then_new(new: Iterator[Document]) -> Iterator[Document]:
            if self.done:
                yield from self._replay(documents)
            try:
                for result in new:
                    self._append(job, [checksums.popleft(), result.flags, _bare(result)])
                    yield result
            except InputError:
                if self._file or self._kept_bytes:
                    self._append(job, _heading(job._replace(stamps=None)))
                raise

        return old_then_new(work(remaining()))

    def _scan(self) -> None:
        with self._path.open("rb") as file:
            for line in _whole_lines(file):
                if self._earlier is None or line.startswith(b"{"):
                    self._earlier = self._parse_heading(line)
                else:
                    self.done += 1

    def _without_leftovers(self, files: list[str]) -> list[str]:
        """The files, less what the earlier run itself wrote into an input folder."""
        if self._earlier is None:
            return files
        written = {absolute(self._partial.path), absolute(self._partial.output)}
        leftovers = written.difference(self._earlier.inputs)
        return [name for name in files if absolute(name) not in leftovers]

    def _parse_heading(self, line: bytes) -> Job:
        try:
            fields = json.loads(line)
            if (version := fields["format_version"]) != FORMAT_VERSION:
                cause = f"has format version {version}, and this Sentwise reads {FORMAT_VERSION}"
                raise self._refusal(f"{self._path} {cause}")
            return Job(**fields["job"])
        except (KeyError, TypeError, ValueError):
            raise self._refusal(f"{self._path} is damaged") from None

    def _replay(self, documents: Iterator[Document]) -> Iterator[Document]:
        with self._path.open("rb") as file:
            for line in _whole_lines(file):
                if not line.startswith(b"{"):
                    try:
                        checksum, flags, sentences = json.loads(line)
                    except (TypeError, ValueError):
                        return  # As after a power cut. The rest is done again.
                    document = next(documents, None)
                    if document is None:
                        raise self._refusal("the input has changed (it has fewer records)")
                    if _checksum(document) != checksum:
                        place = ", ".join(filter(None, document._origin))
                        raise self._refusal(f"the input has changed ({place})")
                    sentences = [_sentence(fields, document.text) for fields in sentences]
                    yield replace(document, sentences=sentences, flags=tuple(flags))
                self._kept_bytes += len(line)

    def _append(self, job: Job, entry: object) -> None:
        try:
            # Not sooner: a run that fails before its first record leaves an earlier one's state.
            if self._file is None:
                self._file = self._open()
                self._file.write(_encode(_heading(job)).encode() + b"\n")
            self._file.write(_encode(entry).encode() + b"\n")
            self._file.flush()  # What the system has been given outlives a killed process.
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def _open(self) -> BinaryIO:
        if not self._kept_bytes:
            self._path.unlink(missing_ok=True)
            return self._path.open("xb")
        file = self._path.open("r+b")
        file.seek(self._kept_bytes)
        file.truncate()
        return file

    def _refusal(self, cause: str) -> SentwiseError:
        advice = "To start again, leave out --resume."
        return SentwiseError(f"Cannot resume {self._partial.output}: {cause}. {advice}")


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """A kill may have cut the last line short."""
    return (line for line in file if line.endswith(b"\n"))


def _heading(job: Job) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "job": job._asdict()}


def _checksum(document: Document) -> int:
    # `ascii`, since which characters `repr` escapes depends on Python's version.
    content = (document.id, document.title, document.meta, document.flags, document._titles)
    sentences = [sentence.to_dict() for sentence in document.sentences]
    text = document.text.encode("utf-8", "surrogatepass")
    return zlib.crc32(ascii((content, sentences)).encode(), zlib.crc32(text))


def _bare(result: Document) -> list[dict[str, Any]]:
    sentences = [sentence.to_dict() for sentence in result.sentences]
    for fields in sentences:
        del fields["text"]
    return sentences


def _sentence(fields: dict[str, Any], text: str) -> Sentence:
    allowed = tuple(fields.pop("allowed", ()))
    return Sentence(text=text[fields["start"] : fields["end"]], allowed=allowed, **fields)
