"""The layouts that well-known tools export, as data: where each field of a record is found.

A column's name is matched as elsewhere, without case or punctuation. "a.b" also reaches into a
JSON object, and "^.a" into the object that a nested row came from, or into the fields of the row
above it in a tree.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from scraping.files.entries import Kind
from scraping.files.tables.cells import id_of, text_of
from scraping.files.tables.columns import simplified

Cells = Mapping[str, Any]
Markup = Literal["plain", "html", "escaped"]
"""Escaped text is plain, but with & < and > written as entities."""


class Cell(NamedTuple):
    """The first of these columns that is filled, and that matches the pattern as a whole."""

    names: str
    pattern: str = ""
    template: str = "{}"
    """Filled with the pattern's groups."""

    def read(self, cells: Cells) -> Any:
        for name in self.names.split():
            if (value := _lookup(cells, name)) is None or value == "":
                continue
            if not self.pattern:
                return value
            if match := re.fullmatch(self.pattern, text_of(value).strip(), re.DOTALL | re.I):
                return self.template.format(*match.groups())
        return None

    def column_in(self, sample: Sequence[Cells]) -> str | None:
        for name in self.names.split():
            for cells in sample:
                if _lookup(cells, name) is not None:
                    return _by_name(tuple(cells)).get(simplified(name), name)
        return None


@dataclass(frozen=True)
class RowType:
    kind: Kind
    fields: Mapping[str, Cell]
    when: Sequence[Cell] = ()
    """All of these are filled."""
    when_equal: Sequence[Cell] = ()

    def fits(self, cells: Cells) -> bool:
        if self.when_equal and len({id_of(cell.read(cells)) for cell in self.when_equal}) > 1:
            return False
        return all(cell.read(cells) is not None for cell in self.when)


class Tree(NamedTuple):
    """For rows that name only the row above them, and not their article."""

    row: Cell
    row_above: Cell
    id: Cell
    published: Cell


@dataclass(frozen=True)
class KnownLayout:
    name: str
    signatures: Sequence[str]
    """A table has this layout if a row has all the columns of one of these."""
    row_types: Sequence[RowType]
    """A row is of the first type that fits it. One that fits none is left out."""
    markup: Markup | None = None
    """None if the texts have to show it."""
    nested: Sequence[str] = ()
    """Where a row holds lists of further rows."""
    tree: Tree | None = None
    joined: str = ""
    """If one row may hold several: the pattern of a column's name, with its part and plain name."""
    absent_post: Mapping[str, Cell] | None = None
    """What a comment's row tells of its post, if comments are worth keeping without it."""

    def type_of(self, cells: Cells) -> RowType | None:
        return next((each for each in self.row_types if each.fits(cells)), None)

    def unnested(self, place: str, cells: Cells) -> Iterator[tuple[str, Cells]]:
        parts: dict[str, dict[str, Any]] = {}
        for column, part, name in _joined_columns(self.joined, tuple(cells)) if self.joined else ():
            parts.setdefault(part, {})[name] = cells[column]
        for each in parts.values() or [cells]:
            if each is cells or any(each.values()):
                yield place, each
        for name in self.nested:
            items = _lookup(cells, name)
            for number, item in enumerate(items if isinstance(items, list) else (), 1):
                if isinstance(item, dict):
                    yield from self.unnested(f"{place}, “{name}” {number}", item | {"^": cells})


def known_layout(sample: Sequence[Cells]) -> KnownLayout | None:
    for layout in KNOWN_LAYOUTS:
        for cells in sample[:5]:
            for _, row in islice(layout.unnested("", cells), 3):
                for signature in layout.signatures:
                    if all(_lookup(row, name) is not None for name in signature.split()):
                        return layout
    return None


def _lookup(cells: Cells, name: str) -> Any:
    if name in cells:
        return cells[name]
    first, _, rest = name.partition(".")
    if rest and isinstance(inner := cells.get(first), dict):
        return _lookup(inner, rest)
    column = None if first == "^" else _by_name(tuple(cells)).get(simplified(name))
    return column and cells[column]


@lru_cache(maxsize=256)
def _by_name(columns: tuple[str, ...]) -> dict[str, str]:
    return {simplified(column): column for column in reversed(columns)}


@lru_cache(maxsize=16)
def _joined_columns(pattern: str, columns: tuple[str, ...]) -> list[tuple[str, str, str]]:
    matches = (re.fullmatch(pattern, column) for column in columns)
    return [(match[0], match[1], match[2]) for match in matches if match]


def _youtube(name: str) -> str:
    """In a thread, in a comment, and in a table that keeps only the last part of a name."""
    return f"snippet.topLevelComment.snippet.{name} snippet.{name} {name}"


_WEB_ADDRESS = r"(https?://\S+)"
_REDDIT_PARENT = Cell("parent_id parent", r"(?!t3_)(?:t1_)?(.+)")
_REDDIT_ADDRESS = Cell(
    "permalink url", r"(?:https://www\.reddit\.com)?(/r/.+)", "https://www.reddit.com{}"
)
_REDDIT_POST = Cell("link", r".*reddit\.com/r/\w+/comments/(\w+)/.*")
_SUBREDDIT = Cell("subreddit", "(?:r/)?(.+)", "r/{}")
_SUBREDDIT_IN_LINK = Cell("link", r".*reddit\.com/(r/\w+)/.*")
_SUBMISSION = {
    "text": Cell("selftext"),
    "title": Cell("title"),
    "url": Cell("url"),
    "outlet": _SUBREDDIT,
    "id": Cell("id", "(?:t3_)?(.+)"),
    "published": Cell("created_utc created"),
}
_CONVERTED_SUBMISSION = {
    "text": Cell("text"),
    "title": Cell("title"),
    "url": Cell("url link", _WEB_ADDRESS),
    "outlet": _SUBREDDIT_IN_LINK,
    "id": _REDDIT_POST,
    "published": Cell("created"),
}
# A question, a picture or a crosspost has no page to fetch, and may have only its title as text.
_LINKS_NO_ARTICLE = Cell("url", r"(/r/|https?://(?:\w+\.)?(?:reddit\.com|redd\.it)/).*")
_OWN_WORDS = Cell("selftext text title", r"(?!\[(?:removed|deleted)\]$)(.+)")
_REDDIT_COMMENT = Cell("link", r".*reddit\.com/r/\w+/comments/\w+/[^/]*/(\w+)/?")
_VIDEO = Cell(
    f"{_youtube('videoId')} ^.snippet.videoId", r"([\w-]+)", "https://www.youtube.com/watch?v={}"
)
_YOUTUBE_TEXT = f"{_youtube('textOriginal')} {_youtube('textDisplay')}"
_FACEPAGER_DATA = Cell("object_type", "(?!(?:seed|offcut|headers|empty)$)(.+)")
_FACEPAGER_DATE = Cell(f"created_time {_youtube('publishedAt')} created_at timestamp")
_FACEPAGER_COMMENT = {
    "text": Cell(f"message {_YOUTUBE_TEXT} text"),
    "article": Cell("parent_id"),
    "article_url": _VIDEO,
    "id": Cell("object_id"),
    "author": Cell(f"from.name {_youtube('authorDisplayName')} username"),
    "published": _FACEPAGER_DATE,
    "votes": Cell(f"like_count {_youtube('likeCount')}"),
    "url": Cell("permalink_url"),
}
_FACEPAGER_POST = {
    "text": Cell("message story snippet.description description caption text"),
    "title": Cell("snippet.title title name"),
    "url": Cell("permalink_url permalink"),
    "id": Cell("object_id"),
    "published": _FACEPAGER_DATE,
}
_FACEPAGER_CONTENT = Cell(" ".join(_FACEPAGER_POST[name].names for name in ("text", "url")))
_4CAT_DATE = Cell("unix_timestamp timestamp")

KNOWN_LAYOUTS = [
    KnownLayout(
        "Facepager export",
        ["id parent_id object_id object_type query_type"],
        [
            RowType(
                "comments",
                _FACEPAGER_COMMENT,
                when=[_FACEPAGER_DATA, Cell("query_type", "(.*(?:comment|replies).*)")],
            ),
            RowType(
                "articles",
                _FACEPAGER_POST,
                when=[
                    Cell("object_type", "(data)"),
                    Cell("query_type", "(.*(?:posts|feed|tweets|timeline).*)"),
                    _FACEPAGER_CONTENT,
                ],
            ),
            # Neither a generic query nor an unpacked list says what it holds. Pages have no date.
            RowType(
                "comments",
                _FACEPAGER_COMMENT,
                when=[_FACEPAGER_DATA, Cell("^.published"), _FACEPAGER_COMMENT["text"]],
            ),
            RowType("articles", _FACEPAGER_POST, when=[_FACEPAGER_DATA, _FACEPAGER_CONTENT]),
        ],
        tree=Tree(Cell("id"), Cell("parent_id"), Cell("object_id"), _FACEPAGER_DATE),
        joined=r"level_(\d+)-(.+)",
        absent_post={},
    ),
    KnownLayout(
        "4CAT dataset",
        ["id thread_id body unix_timestamp", "id thread_id body timestamp image_md5"],
        [
            RowType(
                "articles",
                {
                    "text": Cell("body subject"),
                    "title": Cell("subject"),
                    "url": Cell("url", _WEB_ADDRESS),
                    "id": Cell("id"),
                    "published": _4CAT_DATE,
                },
                when_equal=[Cell("id"), Cell("thread_id")],
            ),
            RowType(
                "comments",
                {
                    "text": Cell("body"),
                    "article": Cell("thread_id"),
                    "id": Cell("id"),
                    "parent": _REDDIT_PARENT,
                    "author": Cell("author"),
                    "published": _4CAT_DATE,
                    "votes": Cell("score likes like_count"),
                },
            ),
        ],
        absent_post={},
    ),
    KnownLayout(
        "Reddit dump",
        ["id link_id parent_id body", "id title selftext"],
        [
            RowType(
                "comments",
                {
                    "text": Cell("body"),
                    "article": Cell("link_id", "(?:t3_)?(.+)"),
                    "id": Cell("id", "(?:t1_)?(.+)"),
                    "parent": _REDDIT_PARENT,
                    "author": Cell("author"),
                    "published": Cell("created_utc created"),
                    "votes": Cell("score"),
                    "url": _REDDIT_ADDRESS,
                },
                when=[Cell("link_id")],
            ),
            RowType(
                "articles",
                _SUBMISSION | {"text": _OWN_WORDS, "url": _REDDIT_ADDRESS},
                when=[_LINKS_NO_ARTICLE],
            ),
            RowType("articles", _SUBMISSION),
        ],
        markup="escaped",
        absent_post={"outlet": _SUBREDDIT, "title": Cell("link_title")},
    ),
    KnownLayout(
        "Reddit dump, converted by PushshiftDumps",
        ["author score created link"],
        [
            RowType(
                "comments",
                {
                    "text": Cell("body"),
                    "article": _REDDIT_POST,
                    "id": _REDDIT_COMMENT,
                    "author": Cell("author", "(?:u/)?(.+)"),
                    "published": Cell("created"),
                    "votes": Cell("score"),
                    "url": Cell("link"),
                },
                when=[_REDDIT_COMMENT],
            ),
            RowType(
                "articles",
                _CONVERTED_SUBMISSION | {"text": _OWN_WORDS, "url": Cell("link")},
                when=[_REDDIT_POST, _LINKS_NO_ARTICLE],
            ),
            RowType("articles", _CONVERTED_SUBMISSION, when=[_REDDIT_POST]),
        ],
        markup="escaped",
        absent_post={"outlet": _SUBREDDIT_IN_LINK},
    ),
    KnownLayout(
        "YouTube API comments",
        [
            "snippet.topLevelComment.snippet.authorDisplayName",
            "snippet.authorDisplayName",
            "authorDisplayName textOriginal",
            "authorDisplayName textDisplay",
        ],
        [
            RowType(
                "comments",
                {
                    "text": Cell(_YOUTUBE_TEXT),
                    "article_url": _VIDEO,
                    "id": Cell("snippet.topLevelComment.id comment_id id"),
                    "parent": Cell(_youtube("parentId")),
                    "author": Cell(_youtube("authorDisplayName")),
                    "published": Cell(_youtube("publishedAt")),
                    "votes": Cell(_youtube("likeCount")),
                },
                when=[Cell(f"{_YOUTUBE_TEXT} {_youtube('publishedAt')}")],
            )
        ],
        nested=["items", "replies.comments"],
    ),
    KnownLayout(
        "yt-dlp video",
        ["extractor webpage_url"],
        [
            RowType(
                "articles",
                {
                    "text": Cell("description title"),
                    "title": Cell("title"),
                    "url": Cell("webpage_url"),
                    "id": Cell("id"),
                    "byline": Cell("uploader"),
                    "published": Cell("timestamp upload_date"),
                },
                when=[Cell("webpage_url")],
            ),
            RowType(
                "comments",
                {
                    "text": Cell("text"),
                    "article_url": Cell("^.webpage_url"),
                    "id": Cell("id"),
                    "parent": Cell("parent", "(?!root$)(.+)"),
                    "author": Cell("author"),
                    "published": Cell("timestamp"),
                    "votes": Cell("like_count"),
                },
            ),
        ],
        markup="plain",
        nested=["comments"],
    ),
    KnownLayout(
        "youtube-comment-downloader export",
        ["cid text time author votes photo"],
        [
            RowType(
                "comments",
                {
                    "text": Cell("text"),
                    "article": Cell("article article_id post_id"),
                    "article_url": Cell("article_url video_url url"),
                    "id": Cell("cid"),
                    "author": Cell("author"),
                    "published": Cell("time_parsed"),  # Its "time" is such as "2 hours ago".
                    "votes": Cell("votes"),
                },
            )
        ],
        markup="plain",
    ),
    KnownLayout(
        "New York Times comments",
        ["commentBody commentID commentSequence"],
        [
            RowType(
                "comments",
                {
                    "text": Cell("commentBody"),
                    "article": Cell("articleID ^.articleID"),
                    "article_url": Cell("assetURL articleURL webURL"),
                    "id": Cell("commentID"),
                    "parent": Cell("parentID inReplyTo"),
                    "author": Cell("userDisplayName"),
                    "published": Cell("createDate"),
                    "votes": Cell("recommendations"),
                },
            )
        ],
        markup="html",
        nested=["replies"],
    ),
    KnownLayout(
        "New York Times articles",
        ["headline abstract newsdesk uniqueID n_comments"],
        [
            RowType(
                "articles",
                {
                    "text": Cell("text abstract headline"),
                    "title": Cell("headline"),
                    "id": Cell("uniqueID"),
                    "published": Cell("pub_date"),
                },
            )
        ],
    ),
]
