"""Limits on input, set well above real use. docs/input.md states them."""

MAX_RECORD = 20_000_000
"""Characters in one record or line; bytes in one XML record."""

MAX_DEPTH = 100
"""Levels of nesting in JSON."""

MAX_EXPANSION = 500
"""How many times larger than its compressed form a file may be..."""

FREE_EXPANSION = 16_000_000
"""...once it has grown past this many bytes."""

MAX_WHOLE_FILE = 1_000_000_000
"""Bytes in a PDF or an unpacked workbook, which cannot be streamed."""

TOO_LARGE = f"the record is over the limit of {MAX_RECORD:,} characters"
TOO_DEEP = f"the nesting is over the limit of {MAX_DEPTH} levels"
TOO_COMPRESSED = f"it unpacks to over the limit of {MAX_EXPANSION} times its size"
OWN_ENTITIES = "the XML declares entities of its own, which are never expanded"


def expands_too_far(packed: int, unpacked: int) -> bool:
    return unpacked > FREE_EXPANSION and unpacked > packed * MAX_EXPANSION
