"""schema.org comments, in JSON-LD or microdata: the fallback when no platform gave any."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from scraping.comments.in_page import SyntheticIds, comments_in, stated_counts
from scraping.comments.platform import AsOf, Finding, Partial, Platform, Selectors
from scraping.dates import parse_time
from scraping.markup import html_to_line, html_to_text
from scraping.page import as_list, select, types_of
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

    def is_present(self) -> bool:
        has_comments = self._nodes or select(self.page.tree, _MICRODATA.comment)
        return bool(has_comments) or stated_counts(self.page) == {0}

    def read(self) -> Iterator[Finding]:
        comments = list(self._from_json_ld()) or list(comments_in(self.page, _MICRODATA))
        yield from comments
        yield AsOf(self.page.made_at)
        if not self.page.is_whole:
            yield Partial()
        elif len({comment.id for comment in comments}) not in stated_counts(self.page):
            yield Partial("Only the comments that the page itself describes are read.")

    @cached_property
    def _nodes(self) -> list[tuple[Node, Node | None]]:
        """Each comment, with the comment that it is nested in."""
        found = []
        waiting: list[tuple[Node, Node | None]] = [(node, None) for node in self.page.json_ld]
        for node, enclosing in waiting:
            is_comment = bool(types_of(node) & _TYPES)
            if is_comment:
                found.append((node, enclosing))
            nested = (child for child in as_list(node.get("comment")) if isinstance(child, dict))
            waiting += ((child, node if is_comment else None) for child in nested)
        return found

    def _from_json_ld(self) -> Iterator[Comment]:
        synthetic_ids, ids = SyntheticIds(), {id(None): ""}
        for node, enclosing in self._nodes:
            text = html_to_text(_first(node, "text", "commentText"), keep_newlines=True)
            published = parse_time(_first(node, "datePublished", "dateCreated", "commentTime"))
            ids[id(node)] = _first(node, "@id", "identifier") or synthetic_ids.of(text, published)
            up, down = (_first(node, name) for name in ("upvoteCount", "downvoteCount"))
            yield Comment(
                id=ids[id(node)],
                text=text,
                parent=ids[id(enclosing)] or _reference(node.get("parentItem")) or None,
                author=self._name(node.get("author") or node.get("creator")),
                published=published,
                url=self.page.resolve(_first(node, "url")) or "",
                votes=int(up) - int(down if down.isdecimal() else 0) if up.isdecimal() else None,
            )

    def _name(self, author: Any) -> str:
        person = next(iter(as_list(author)), "")
        if isinstance(person, dict):
            person = person.get("name") or self._names.get(_reference(person))
        return html_to_line(str(person or ""))

    @cached_property
    def _names(self) -> dict[str, Any]:
        """An author may be only a reference to a person described elsewhere."""
        return {str(node["@id"]): node.get("name") for node in self.page.json_ld if "@id" in node}


def _first(node: Node, *names: str) -> str:
    return next((str(node[name]) for name in names if isinstance(node.get(name), str | int)), "")


def _reference(value: Any) -> str:
    return _first(value, "@id", "identifier") if isinstance(value, dict) else str(value or "")
