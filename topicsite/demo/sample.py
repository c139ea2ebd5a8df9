"""Reads the sample newsroom, whose format newsroom/README.md describes, into records."""

import re
import tomllib
import zlib
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from scraping.records import Article, Comment, Thread
from topicsite.support.bulk import batched

NEWSROOM = Path(__file__).parent / "newsroom"
DAYS = 21

_PUBLISHED = re.compile(r"day (\d+), (\d\d:\d\d)")
_COMMENT_START = re.compile(r"^( *)- (.+?)(?: \(\+(\d+)\))?: ", re.MULTILINE)
_IDS_AN_ARTICLE = 100


@dataclass(frozen=True)
class SampleOutlet:
    slug: str
    name: str
    motto: str
    articles: tuple[Article, ...]
    """Oldest first, each with one thread. Their URLs are on a host that cannot exist."""


def yesterday() -> date:
    return datetime.now(UTC).date() - timedelta(days=1)


def sample_outlets(last_day: date | None = None, *, held_back: bool = True) -> list[SampleOutlet]:
    """The sample over the three weeks to `last_day`, by default yesterday.

    `held_back=False` leaves out what the sites only publish after their first scrape.
    """
    last_day = last_day or yesterday()
    outlets = []
    for slug, about in tomllib.loads((NEWSROOM / "outlets.toml").read_text("utf8")).items():
        paths = sorted((NEWSROOM / slug).glob("*.txt"))
        articles = [
            replace(article, outlet=about["name"])
            for number, path in enumerate(paths, 1)
            if (article := _article(path, number, last_day, held_back))
        ]
        articles.sort(key=lambda article: str(article.published))
        outlets.append(SampleOutlet(slug, about["name"], about["motto"], tuple(articles)))
    return outlets


def _article(path: Path, number: int, last_day: date, held_back: bool) -> Article | None:
    story, _, discussion = path.read_text("utf8").partition("== comments ==")
    head, _, text = story.partition("\n\n")
    fields = dict(line.split(": ", 1) for line in head.splitlines())
    if fields.get("held back") and not held_back:
        return None
    when = _PUBLISHED.fullmatch(fields["published"])
    if when is None:
        raise ValueError(f"{path}: the time must read like 'day 3, 09:30'")
    day = last_day - timedelta(days=DAYS - int(when[1]))
    published = datetime.combine(day, time.fromisoformat(when[2]), UTC)

    early, _, later = discussion.partition("== later comments ==")
    first_id = number * _IDS_AN_ARTICLE
    comments = _comments(early, first_id, published)
    if held_back:
        last_evening = datetime.combine(last_day, time(18), UTC)
        comments += _comments(later, first_id + len(comments), last_evening)
    return Article(
        id=str(number),
        url=f"https://{path.parent.name}.example/{path.stem}/",
        title=fields["title"],
        text=text.strip(),
        byline=fields["byline"],
        published=published,
        language="en",
        threads=(Thread(tuple(comments)),),
    )


def _comments(discussion: str, first_id: int, start: datetime) -> list[Comment]:
    pieces = _COMMENT_START.split(discussion)[1:]
    comments: list[Comment] = []
    pace = 1 + len(pieces) // 200  # A long thread is a quick one, and is over within its day.
    # The latest comment at each depth, which is what a reply answers.
    chain: list[tuple[str, datetime]] = []
    for indent, author, votes, body in batched(pieces, 4):
        depth = len(indent) // 2
        parent = chain[depth - 1] if depth else None
        previous = chain[depth] if depth < len(chain) else parent
        # Uneven gaps that are the same on every run.
        gap = timedelta(minutes=3 + zlib.crc32(body.strip().encode()) % 35) / pace
        published = (previous[1] if previous else start) + gap
        comment_id = str(first_id + len(comments))
        chain[depth:] = [(comment_id, published)]
        text = "\n\n".join(line.strip() for line in body.strip().splitlines())
        comment = Comment(comment_id, text, parent and parent[0], author, published)
        comments.append(replace(comment, votes=int(votes)) if votes else comment)
    return comments
