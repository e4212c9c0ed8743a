"""The standard keys of `meta`, from the many ways in which exports spell their values."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any


def citation(
    *,
    authors: Iterable[str] = (),
    year: str = "",
    doi: str = "",
    journal: str = "",
    volume: str = "",
    issue: str = "",
    pages: Iterable[str] = (),
    pmid: str = "",
    url: str = "",
    keywords: Iterable[str] = (),
) -> dict[str, Any]:
    """The keys that have a value, always in the same order. `pages` is the first and last."""
    meta = {
        "authors": [name for author in authors if (name := one_line(author))],
        "year": find_year(year),
        "doi": find_doi(doi),
        "journal": one_line(journal),
        "volume": volume.strip(),
        "issue": issue.strip(),
        "pages": "-".join(dict.fromkeys(filter(None, pages))),
        "pmid": pmid.strip().removeprefix("https://pubmed.ncbi.nlm.nih.gov/").rstrip("/"),
        "url": url.strip(),
        "keywords": [word for keyword in keywords if (word := one_line(keyword))],
    }
    return {key: value for key, value in meta.items() if value}


def one_line(text: str) -> str:
    return " ".join(text.split())


def find_year(date: str) -> int | None:
    match = re.search(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:[01]\d[0-3]\d)?(?!\d)", date)
    return int(match[1]) if match else None


def find_doi(text: str) -> str:
    """The bare DOI in `text`, or else `text` itself."""
    match = re.search(r"\b10\.\d+/\S+", text)
    return match[0] if match else text.strip()


def split_authors(text: str) -> list[str]:
    """The names in one cell, such as "Doe, J.; Roe, R." or "Doe J, Roe R"."""
    if re.search(r"[;|\n]", text):
        return re.split(r"[;|\n]", text)
    names: list[str] = []
    for group in text.replace(" & ", " and ").split(" and "):
        parts = [part.strip() for part in group.split(",") if part.strip()]
        if len(parts) == 2 and " " not in parts[0]:  # "Doe, Jane"
            parts = [", ".join(parts)]
        for part in parts:
            is_initials = re.fullmatch(r"(?:\w\.[ -]{0,2})+|[A-Z]{1,3}|[JS]r\.?", part)
            if is_initials and names:
                names[-1] += f", {part}"
            else:
                names.append(part)
    return names


def split_keywords(text: str) -> list[str]:
    return re.split(r"[;|\n]" if re.search(r"[;|\n]", text) else ", ?(?!\\d)", text)
