"""What the name of a column or a JSON field means, however it is spelled."""

from __future__ import annotations

import re

# For each meaning, its names in order of preference. Two-letter ones are Web of Science's or RIS's.
NAMES = {
    "abstract": "abstract abstractnote abstracttext abstracts notesabstract paperabstract ab n2",
    "text": "text",
    "body": "body fulltext bodytext",
    "sentence": "sentence sentencetext",
    "label": "label labels role",
    "id": "id recordid docid documentid abstractid paperid articleid ut utuniquewosid eid pmid pui"
    " key covidence accessionnumber",
    "title": "title articletitle documenttitle primarytitle itemtitle papertitle ti t1",
    "authors": "authors author authornames authorfullnames authorstring"
    " authorshipsauthordisplayname af au",
    "year": "year publicationyear publishedyear pubyear yearpublished py",
    "date": "publicationdate pubdate publishtime dateofpublication date",
    "doi": "doi itemdoi di",
    "journal": "journal sourcetitle publicationtitle journalbook journaltitle journalname"
    " containertitle secondarytitle primarylocationsourcedisplayname venue so",
    "pmid": "pmid pubmedid medlinepmid idspmid pm",
    "url": "url link",
    "keywords": "keywords authorkeywords keywordsdisplayname manualtags de",
}
KNOWN = frozenset(" ".join(NAMES.values()).split())


def plain(name: str) -> str:
    """`name` without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find(names: list[str], candidates: str) -> int | None:
    """Where in the plain `names` the first of the space-separated `candidates` stands."""
    return next((names.index(name) for name in candidates.split() if name in names), None)


def listed(names: list[str]) -> str:
    """Names for a message."""
    shown = ", ".join(f'"{name[:60]}"' for name in names[:30])
    return f"{shown} and {len(names) - 30} more" if len(names) > 30 else shown
