"""XML of any size, an element at a time, with entities refused."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from scraping.files.entries import FileError
from scraping.files.unpacking import first_bytes

Element: TypeAlias = etree._Element

_PIECE_BYTES = 2**16
# XML forbids them, but WordPress exports whatever a commenter pasted.
_CONTROL_BYTES = bytes([*range(9), 11, 12, *range(14, 32)])


def root_name(path: Path) -> str:
    _, root = next(_events(path, "start"))
    return name_of(root)


def elements(path: Path, depth: int) -> Iterator[Element]:
    """The elements `depth` levels below the root. Each is dropped once it has been used."""
    level = 0
    for event, element in _events(path, "start", "end"):
        level += 1 if event == "start" else -1
        if event == "end" and level == depth:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def name_of(element: Element) -> str:
    """Without the namespace, whose address differs between versions of one format."""
    return str(element.tag).rpartition("}")[2]


def text_in(element: Element, name: str) -> str:
    return str(element.findtext(f"{{*}}{name}", "")).strip()


def place_of(element: Element) -> str:
    return f"line {element.sourceline}"


def _events(path: Path, *events: str) -> Iterator[tuple[str, Element]]:
    parser = etree.XMLPullParser(
        events, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        for piece in _pieces(path):
            parser.feed(piece)
            for event, element in parser.read_events():
                if element.getparent() is None:
                    _refuse_entities(element)
                yield event, element
        parser.close()
    except etree.XMLSyntaxError as error:
        for _, element in parser.read_events():
            _refuse_entities(element)
        raise FileError(f"The XML is damaged or cut short: {error.msg}.") from error


def _pieces(path: Path) -> Iterator[bytes]:
    is_wide = not json.detect_encoding(first_bytes(path)).startswith("utf-8")
    unwanted = b"" if is_wide else _CONTROL_BYTES
    with path.open("rb") as file:
        # A stray blank line in a WordPress plugin ends up before the XML declaration.
        yield file.read(_PIECE_BYTES).lstrip().translate(None, unwanted)
        while piece := file.read(_PIECE_BYTES):
            yield piece.translate(None, unwanted)


def _refuse_entities(element: Element) -> None:
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise FileError("The XML declares entities, which no real export does, so it is refused.")
