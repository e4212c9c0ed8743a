"""Streams the records of an XML file, fetching and expanding nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from sentwise.errors import InputError
from sentwise.formats.readers import limits
from sentwise.formats.readers.citation import one_line
from sentwise.formats.readers.source import Source
from sentwise.formats.readers.streams import BLOCK

Element = Any


def elements(source: Source, *tags: str) -> Iterator[tuple[int, Element]]:
    """Each element with one of `tags`, numbered. It is freed when the next is asked for."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    count = size = 0
    for block in _blocks(source):
        size += len(block)
        failure = _feed(parser, block, source.name)
        for _, element in parser.read_events():
            if count == 0:
                _refuse_entities(element, source.name)
            count, size = count + 1, 0
            if element.tag.startswith("{"):
                _drop_namespaces(element)
            yield count, element
            _free(element)
        if failure:
            raise failure
        if size > limits.MAX_RECORD:
            raise source.origin("record", count + 1).error(limits.TOO_LARGE)


def _blocks(source: Source) -> Iterator[bytes]:
    """The text as UTF-8, then one empty block."""
    pieces: list[str] = []
    size = 0
    before_markup = True
    try:
        for piece in source.pieces(BLOCK):
            if before_markup and piece.strip():
                # Editors change the encoding, or add a blank line, and leave the declaration.
                piece, before_markup = re.sub(r"\A\s*<\?xml\s[^>]*>", "", piece), False
            pieces.append(piece)
            size += len(piece)
            if size >= BLOCK:
                yield "".join(pieces).encode()
                pieces, size = [], 0
    except InputError:
        if size:
            yield "".join(pieces).encode()
        raise
    if size:
        yield "".join(pieces).encode()
    yield b""


def _feed(parser: Any, block: bytes, name: str) -> InputError | None:
    try:
        if block:
            parser.feed(block)
        else:
            parser.close()
    except etree.XMLSyntaxError as error:
        line, reason = error.lineno, re.sub(r", line \d+, column \d+$", "", error.msg or "")
    else:
        # lxml lets an undefined entity pass, although the parser has stopped at it.
        fatal = parser.feed_error_log.filter_from_fatals()
        if not fatal:
            return None
        line, reason = fatal[0].line, fatal[0].message
    if "depth" in reason:
        cause = "the nesting is over the limit of 256 levels"
    elif "amplification" in reason or "entity reference loop" in reason:
        cause = limits.OWN_ENTITIES
    elif "XML_PARSE_HUGE" in reason:
        cause = "one text is over the limit of 10,000,000 bytes"
    elif not block:
        cause = "the file is cut off: the XML ends too soon"
    else:
        cause = f"not valid XML ({one_line(reason)[:200]})"
    return InputError(name, cause, f"line {line}" if line else "")


def _refuse_entities(element: Element, name: str) -> None:
    # In an attribute, lxml would expand one as soon as its value was asked for.
    dtd = element.getroottree().docinfo.internalDTD
    if dtd is not None and any(e.content and not e.system_url for e in dtd.iterentities()):
        raise InputError(name, limits.OWN_ENTITIES)


def _drop_namespaces(record: Element) -> None:
    for element in record.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]


def _free(element: Element) -> None:
    element.clear()
    for node in (element, *element.iterancestors()):
        parent = node.getparent()
        while parent is not None and node.getprevious() is not None:
            del parent[0]


def text_of(element: Element | None) -> str:
    """An element's text on one line, without its inline markup."""
    return "" if element is None else one_line(inline_text(element))


def text_at(element: Element, *paths: str) -> str:
    """The text at the first of `paths` that has any."""
    return next((text for path in paths if (text := text_of(element.find(path)))), "")


def texts_at(element: Element, path: str) -> list[str]:
    return [text_of(found) for found in element.iterfind(path)]


def inline_text(element: Element) -> str:
    if element.tag is etree.Entity:
        # The named characters of publishers' DTDs, which are not fetched, are those of HTML.
        return html5.get(f"{element.name};", str(element.text))
    name = element.tag.rpartition("}")[2]
    if name == "math":
        leaves = element.iter("{*}mi", "{*}mn", "{*}mo", "{*}mtext")
        return "".join(text_of(leaf) for leaf in leaves)
    if name == "alternatives":
        math = element.find("{*}math")
        return text_at(element, "tex-math", "textual-form") if math is None else inline_text(math)
    if name == "tex-math":
        return str(element.text or "").split(r"\begin{document}")[-1].split(r"\end{document}")[0]
    parts = [element.text or ""]
    for child in element:
        parts += [child_text(child, parts[-1]), child.tail or ""]
    return "".join(parts)


def child_text(child: Element, before: str) -> str:
    """The text of an inline element that follows the text `before`."""
    if child.tag == "break":
        return " "
    text = inline_text(child)
    # Ten to the fifth must not become 105.
    is_power = child.tag == "sup" and before[-1:].isdigit() and not len(child)
    return f"^{text}" if is_power and re.match(r"[-−–]?\d", text) else text
