"""Reads every recorded feed, sitemap, robots.txt and API reply, and checks the result.

What is expected comes from a second, naive reading of the same file, never from the reader under
test. Export files are left to the import command. Exits with 1 if any check fails.
"""

import html
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks.common import argument_parser, print_table
from benchmarks.recorded_comments import COMMENT_CHECKS, Check
from scraping.discovery.feeds import post_entry, read_feed
from scraping.discovery.sitemaps import parse_sitemap
from scraping.fetching.politeness import RobotsRules
from scraping.fetching.response import Response

_MOJIBAKE = re.compile("\ufffd|Ã[\x80-\xbf]|â€|&(amp|quot|#\\d+);|</?(p|a|b)>")


def as_reply(path: Path) -> Response:
    return Response("https://recorded.invalid/", 200, httpx.Headers(), path.read_bytes())


def check_feed(path: Path) -> Iterator[Check]:
    source, found = path.read_text("latin-1"), read_feed(as_reply(path))
    items = re.findall(r"<(?:item|entry)[\s>].*?</(?:item|entry)>", source, re.DOTALL)
    dated = [item for item in items if re.search(r"<(pubDate|dc:date|published|updated)>", item)]
    yield "articles", len(found.entries), len(items)
    linked = (
        e.url in html.unescape(item) or e.url in item
        for e, item in zip(found.entries, items, strict=False)
    )
    yield "addresses", sum(linked), len(items)
    yield "dates", sum(bool(entry.published) for entry in found.entries), len(dated)
    yield (
        "clean titles",
        sum(bool(e.title) and not _MOJIBAKE.search(e.title) for e in found.entries),
        len(items),
    )
    yield "problems", len(found.problem), 0


def check_sitemap(path: Path) -> Iterator[Check]:
    source, (entries, _) = path.read_text("utf8"), parse_sitemap(as_reply(path))
    addresses = {
        html.unescape(url.strip()) for url in re.findall(r"<loc>(.*?)</loc>", source, re.S)
    }
    yield "pages", len(addresses & {entry.url for entry in entries}), source.count("<url>")
    yield (
        "news dates",
        sum(bool(e.published) for e in entries),
        source.count("<news:publication_date>"),
    )
    yield "changes", sum(bool(entry.modified) for entry in entries), source.count("<lastmod>")


def check_robots(path: Path) -> Iterator[Check]:
    """Probes a path for each rule in the file, whichever crawler the rule is for."""
    source, rules = path.read_text("utf8"), RobotsRules(path.read_bytes())
    lines = [
        (n.lower(), v) for n, v in re.findall(r"(?m)^\s*([\w-]+)[ \t]*:[ \t]*([^\s#]*)", source)
    ]
    patterns = [value for name, value in lines if name in ("allow", "disallow") and value]
    probes = {"/", *("/" + p.replace("*", "x").strip("$").lstrip("/") for p in patterns)}
    ours = list(_rules_for_everyone(lines))
    agreed = sum(rules.allows(f"https://recorded.invalid{p}") == _allowed(p, ours) for p in probes)
    yield "verdicts", agreed, len(probes)
    yield "sitemaps", len(set(rules.sitemaps)), len({v for name, v in lines if name == "sitemap"})


def _rules_for_everyone(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, bool]]:
    applies = in_heading = False
    for name, value in lines:
        if name == "user-agent":
            applies, in_heading = (applies and in_heading) or value == "*", True
        elif name in ("allow", "disallow", "crawl-delay"):
            in_heading = False
            if applies and value and name != "crawl-delay":
                yield value, name == "allow"


def _allowed(path: str, rules: Iterable[tuple[str, bool]]) -> bool:
    """RFC 9309: the longest matching rule decides, and Allow wins a tie."""
    matching = [
        (len(pattern), allow)
        for pattern, allow in rules
        if re.match(re.escape(pattern).replace(r"\*", ".*").replace(r"\$", "$"), path)
    ]
    return max(matching, default=(0, True))[1]


def check_posts(path: Path) -> Iterator[Check]:
    posts: list[dict[str, Any]] = json.loads(path.read_bytes())
    entries = [entry for post in posts if (entry := post_entry(post))]
    yield "articles", sum(bool(e.url and e.title and e.published) for e in entries), len(posts)


CHECKS: dict[str, Callable[[Path], Iterator[Check]]] = {
    "feeds/*--*": check_feed,
    "platforms/discovery/*-rss.xml": check_feed,
    "platforms/discovery/*-atom.xml": check_feed,
    "platforms/discovery/*-sitemap.xml": check_sitemap,
    "sitemaps/*.xml": check_sitemap,
    "robots/*.txt": check_robots,
    "platforms/wordpress/rest-posts-*": check_posts,
    **COMMENT_CHECKS,
}


def main() -> None:
    data: Path = argument_parser(__doc__).parse_args().data
    results = {
        path: list(check(path))
        for pattern, check in CHECKS.items()
        for path in sorted(data.glob(pattern))
    }
    wrong = {path for path, checks in results.items() if any(c[1] != c[2] for c in checks)}
    print_table(
        ["File", "Read / expected", "Verdict"],
        (
            [
                path.relative_to(data),
                ", ".join(f"{name} {read}/{expected}" for name, read, expected in checks),
                "WRONG" if path in wrong else "right",
            ]
            for path, checks in results.items()
        ),
    )
    folders = (data / name for name in ("feeds", "platforms", "robots", "sitemaps"))
    unread = [p for f in folders for p in f.rglob("*.*") if p not in results and p.suffix != ".md"]
    print(f"{len(results) - len(wrong)} of {len(results)} files read right.")
    print("Not read here:", ", ".join(sorted(path.name for path in unread)))
    sys.exit(bool(wrong) or not results)


if __name__ == "__main__":
    main()
