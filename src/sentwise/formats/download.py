"""Fetch the paper's data sets into a cache, each file checked against its checksum."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sentwise.errors import SentwiseError
from sentwise.formats.writers.partial import PartialFile, cannot_write, replacing

_HOST = "https://raw.githubusercontent.com"
_PAUSES = (1.0, 2.0, 4.0)
"""Seconds before each further try."""
_TIMEOUT = 30.0
_MAX_BYTES = 100 * 2**20
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class _DataSet(NamedTuple):
    folder: str
    """REPOSITORY/COMMIT/PATH. A commit's files never change."""
    files: dict[str, str]
    """Each file's git blob id, as `git hash-object` prints it."""


_COHAN = "allenai/sequential_sentence_classification/cf5ad6c663550dd8203f148cd703768d9ee86ff4"
_JIN = "jind11/HSLN-Joint-Sentence-Classification/08f1442d582206ae537d30196c19cfa225f53e89"
_DATA_SETS = {
    "csabstruct": _DataSet(
        f"{_COHAN}/data/CSAbstruct",
        {
            "train.jsonl": "5c64623b40f45143d84652c3e1c24c9cb07cd27c",
            "dev.jsonl": "63241a2a58894929917bf7b1c47390e8c7925c13",
            "test.jsonl": "043fae1411ed1319f752b6ce5d59428c370ed24d",
        },
    ),
    "nicta": _DataSet(
        f"{_JIN}/data/nicta_piboso",
        {
            "train_clean.txt": "c3e2a295f4be7b72606eaceb1413dbca25da3749",
            "dev_clean.txt": "446d695ecbb588cab2bd3021f177cfe83a9ab7d4",
            "test_clean.txt": "8b5de0988ff7a527a16950175f1733d11aa3549d",
        },
    ),
    "pubmed-20k": _DataSet(
        f"{_JIN}/data/PubMed_20k_RCT",
        {
            "train_clean.txt": "a4a7cda57f039926842bd2eea48b043858370b76",
            "dev_clean.txt": "75983f3d91c31dfe0f484b2eced75c8b8afc4ace",
            "test_clean.txt": "7faf9513c8f01eb24d4ea6c60202ccc742a9ada1",
        },
    ),
}


class _Failure(Exception):
    def __init__(self, cause: str, *, may_pass: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


def download(
    name: str,
    *,
    cache: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
    on_message: Callable[[str], None] = lambda _: None,
) -> Path:
    """The folder of a data set's train, dev and test files. Only what it lacks is fetched.

    Args:
        name: "csabstruct", "nicta" or "pubmed-20k".
        cache: The folder that holds a folder for each data set.
        mirror: An address that stands in for GitHub's raw files, with the same paths.
        on_message: Gets a line for each file fetched and each further try.
    """
    if name not in _DATA_SETS:
        raise SentwiseError(f"there is no data set {name!r}; choose {', '.join(_DATA_SETS)}")
    host = (mirror or _HOST).rstrip("/")
    if not host.startswith(("http://", "https://")):
        raise SentwiseError(f"the mirror must start with http:// or https://, not {mirror!r}")
    folder = (_default_cache() if cache is None else Path(cache)).absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    for file, checksum in _DATA_SETS[name].files.items():
        path = folder / file
        if path.is_file() and blob_id(path.read_bytes()) == checksum:
            continue
        PartialFile(path)
        changed = ", since the cached copy has changed" if path.exists() else ""
        on_message(f"Downloading {name}/{file}{changed}.")
        url = f"{host}/{_DATA_SETS[name].folder}/{file}"
        try:
            content = _fetch_patiently(url, checksum, on_message)
        except _Failure as failure:
            advice = f"Try again, or fetch it by other means and save it as {path}"
            raise SentwiseError(f"Cannot download {url}: {failure}. {advice}") from failure
        with replacing(path) as output:
            output.write(content)
    return folder


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sentwise/datasets"


def _fetch_patiently(url: str, checksum: str, on_message: Callable[[str], None]) -> bytes:
    for pause in _PAUSES:
        try:
            return _fetch(url, checksum)
        except _Failure as failure:
            if not failure.may_pass:
                raise
            on_message(f"That failed: {failure}. Trying again in {pause:g} s.")
        time.sleep(pause)
    return _fetch(url, checksum)


def _fetch(url: str, checksum: str) -> bytes:
    import ssl
    from http.client import HTTPException, InvalidURL
    from urllib.error import HTTPError, URLError
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            content: bytes = response.read(_MAX_BYTES + 1)
            unsent = response.length
    except HTTPError as error:
        error.close()
        cause = f"the server answered {error.code} {error.reason}"
        raise _Failure(cause, may_pass=error.code in _PASSING_STATUSES) from error
    except (OSError, HTTPException, ValueError) as error:
        reason = error.reason if isinstance(error, URLError) else error
        lasting = isinstance(reason, ssl.SSLCertVerificationError | InvalidURL | ValueError)
        raise _Failure(str(reason), may_pass=not lasting) from error
    if len(content) > _MAX_BYTES:
        raise _Failure(f"the file is over the limit of {_MAX_BYTES:,} bytes", may_pass=False)
    if unsent:
        raise _Failure("the connection closed before the file's end")
    if (found := blob_id(content)) != checksum:
        raise _Failure(f"its checksum is {found}, not {checksum}")
    return content
