"""HTML to the plain text that records hold.

Paragraphs are split by a blank line, and a quoted paragraph starts with "> ".
"""

import re

from lxml import etree, html
from lxml.html import HtmlElement

QUOTE_MARK = "> "

_BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl",
    "dt", "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
    "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul",
})  # fmt: skip
_NOT_TEXT = frozenset({
    "button", "head", "iframe", "noscript", "object", "script", "select", "style", "svg",
    "template", "textarea",
})  # fmt: skip
# lxml refuses to store these, and PostgreSQL refuses NUL.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS_TO_SPACES = bytes(
    32 if code < 32 and code not in b"\t\n\r" else code for code in range(256)
)
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));", re.I
)
# lxml.html picks a class for each element in Python, which slows every walk of a tree.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)
_SURELY_MARKUP = re.compile(
    r"</\w+>|<(?:br|hr|img|p|li|div)[\s/>]|<\w+ [\w-]+=|&#?\w+;", re.IGNORECASE
)
_LINE_END = re.compile(r"\r\n?|\n")
_TYPED_QUOTE = re.compile(r"(?:>\s*)+(?=[^\s=>])")


def parse_html(markup: str) -> HtmlElement:
    """The root of a page or fragment. Any string parses, the empty one too."""
    # As bytes, because lxml rejects a string that opens with an XML encoding declaration.
    source = markup.replace("\ufffe", " ").replace("\uffff", " ").encode(errors="replace")
    source = _CONTROL_REFERENCE.sub(b" ", source.translate(_CONTROLS_TO_SPACES))
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    parser.set_element_class_lookup(_ONE_CLASS)
    root = etree.fromstring(source, parser) if source.strip() else None
    return html.Element("html") if root is None else root


def has_markup(text: str) -> bool:
    """False for typed text such as "a<b" or "<sigh>", which parsing it as HTML would lose."""
    return bool(_SURELY_MARKUP.search(text))


def html_to_text(markup: str, *, mark_quotes: bool = True, keep_newlines: bool = False) -> str:
    """The text of a comment's HTML, or with `mark_quotes=False` of an article's.

    `keep_newlines` is for markup as its author typed it, such as in a WordPress export, where a
    blank line ends a paragraph.
    """
    return element_to_text(parse_html(markup), mark_quotes=mark_quotes, keep_newlines=keep_newlines)


def html_to_line(markup: str) -> str:
    """The text of a title or a name, on one line."""
    return " ".join(html_to_text(markup, mark_quotes=False).split())


def letters_of(text: str) -> str:
    """Equal for two printings of a headline."""
    return "".join(filter(str.isalnum, text.casefold()))


def typed_to_text(typed: str) -> str:
    """The text of a comment that arrived without markup."""
    lines = _LINE_END.split(typed)
    return "\n\n".join(_paragraphs(lines, quoted=False, mark_quotes=True))


def element_to_text(
    root: HtmlElement, *, mark_quotes: bool = True, keep_newlines: bool = False
) -> str:
    """`html_to_text` for an element of a page that is already parsed."""
    paragraphs: list[str] = []
    lines: list[list[str]] = [[]]
    depth = {"blockquote": 0, "pre": int(keep_newlines)}

    def write(text: str | None) -> None:
        if text:
            first, *rest = _LINE_END.split(text) if depth["pre"] else [text]
            lines[-1].append(first)
            lines.extend([line] for line in rest)

    def end_block() -> None:
        block = ["".join(pieces) for pieces in lines]
        paragraphs.extend(_paragraphs(block, depth["blockquote"] > 0, mark_quotes))
        lines[:] = [[]]

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _BLOCKS:
            end_block()
        if tag in depth:
            depth[tag] += 1 if event == "start" else -1
        if event == "end":
            write(element.tail if element is not root else None)
        elif tag in _NOT_TEXT:
            walk.skip_subtree()
        elif tag == "br":
            lines.append([])
        else:
            write(" " if tag in ("td", "th") else None)
            write(element.text)
    end_block()
    if mark_quotes and not paragraphs and root.find(".//img") is not None:
        return "[image]"  # a comment all the same, which others may answer
    return "\n\n".join(paragraphs)


def _paragraphs(lines: list[str], quoted: bool, mark_quotes: bool) -> list[str]:
    """Group a block's lines. An empty line ends a paragraph, as does a quotation's start or end."""
    groups: list[tuple[bool, list[str]]] = []
    continues = False
    for raw_line in lines:
        line = " ".join(_UNSTORABLE.sub(" ", raw_line).split())
        typed_mark = _TYPED_QUOTE.match(line) if mark_quotes else None
        if typed_mark:
            line = line[typed_mark.end() :]
        is_quote = mark_quotes and (quoted or typed_mark is not None)
        if not line.strip("> "):
            continues = False
        elif continues and groups[-1][0] == is_quote:
            groups[-1][1].append(line)
        else:
            groups.append((is_quote, [line]))
            continues = True
    return [QUOTE_MARK + " ".join(group) if quote else "\n".join(group) for quote, group in groups]
