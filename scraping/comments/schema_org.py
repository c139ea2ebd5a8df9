"""schema.org comments, in JSON-LD or microdata: the fallback when no platform gave any."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from scraping.comments.in_page import SyntheticIds, comments_in, stated_counts
from scraping.comments.platform import AsOf, Finding, Partial, Platform, Selectors
from scraping.dates import parse_time
from scraping.markup import html_to_line, html_to_text
from scraping.page import Page, as_list, types_of
from scraping.records import Comment

Node = dict[str, Any]

_TYPES = {"Comment", "UserComments"}
_MICRODATA = Selectors(
    comment="[itemtype$='schema.org/Comment'], [itemtype$='schema.org/UserComments']",
    text="[itemprop~=text], [itemprop~=commentText]",
    author="[itemprop~=author], [itemprop~=creator]",
    time="[itemprop~=datePublished], [itemprop~=dateCreated], [itemprop~=commentTime]",
    votes="[itemprop~=upvoteCount]",
)


class SchemaOrg(Platform):
    name = "schema.org"
    label = "schema.org"

    @cached_property
    def shown(self) -> list[Comment]:
        return described_comments(self.page)

    def is_present(self) -> bool:
        return bool(self.shown) or stated_counts(self.page) == {0}

    def read(self) -> Iterator[Finding]:
        yield from self.shown
        yield AsOf(self.page.made_at)
        if not self.page.is_whole:
            yield Partial()
        elif len({comment.id for comment in self.shown}) not in stated_counts(self.page):
            yield Partial("Only the comments that the page itself describes are read.")


def described_comments(page: Page) -> list[Comment]:
    comments = list(_from_json_ld(page))
    if not comments and any(f"schema.org/{name}" in page.html for name in _TYPES):
        comments = list(comments_in(page, _MICRODATA))
    return [comment for comment in comments if comment.text]


def _nodes(page: Page) -> Iterator[tuple[Node, Node | None]]:
    """Each comment, with the comment that it is nested in."""
    waiting: list[tuple[Node, Node | None]] = [(node, None) for node in page.json_ld]
    for node, enclosing in waiting:
        is_comment = bool(types_of(node) & _TYPES)
        if is_comment:
            yield node, enclosing
        nested = (child for child in as_list(node.get("comment")) if isinstance(child, dict))
        waiting += ((child, node if is_comment else None) for child in nested)


def _from_json_ld(page: Page) -> Iterator[Comment]:
    synthetic_ids, ids = SyntheticIds(), {id(None): ""}
    # An author may be only a reference to a person described elsewhere.
    names = {str(node["@id"]): node.get("name") for node in page.json_ld if "@id" in node}
    for node, enclosing in _nodes(page):
        text = html_to_text(_first(node, "text", "commentText"), keep_newlines=True)
        published = parse_time(_first(node, "datePublished", "dateCreated", "commentTime"))
        ids[id(node)] = _first(node, "@id", "identifier") or synthetic_ids.of(text, published)
        up, down = (_first(node, name) for name in ("upvoteCount", "downvoteCount"))
        yield Comment(
            id=ids[id(node)],
            text=text,
            parent=ids[id(enclosing)] or _reference(node.get("parentItem")) or None,
            author=_name(node.get("author") or node.get("creator"), names),
            published=published,
            url=page.resolve(_first(node, "url")) or "",
            votes=int(up) - int(down if down.isdecimal() else 0) if up.isdecimal() else None,
        )


def _name(author: Any, names: dict[str, Any]) -> str:
    person = next(iter(as_list(author)), "")
    if isinstance(person, dict):
        person = person.get("name") or names.get(_reference(person))
    return html_to_line(str(person or ""))


def _first(node: Node, *names: str) -> str:
    return next((str(node[name]) for name in names if isinstance(node.get(name), str | int)), "")


def _reference(value: Any) -> str:
    return _first(value, "@id", "identifier") if isinstance(value, dict) else str(value or "")
