"""Article text on the saved pages: accuracy and speed, beside trafilatura and newspaper4k."""

import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

from benchmarks.common import argument_parser, print_table
from scraping import libraries
from scraping.comments.reading import comments_in_markup
from scraping.extraction.article import extract
from scraping.extraction.page_type import is_article
from scraping.page import Page

_SHINGLE = 4

Extractor = Callable[[str], str]


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    starts = range(max(1, len(words) - _SHINGLE + 1)) if words else ()
    return Counter(tuple(words[start : start + _SHINGLE]) for start in starts)


def score(texts: Sequence[str], truths: Sequence[str]) -> tuple[float, float, float]:
    """Precision and recall for each page, each averaged, then their F1."""
    pairs = [(shingles(text), shingles(truth)) for text, truth in zip(texts, truths, strict=True)]
    precision = fmean((found & true).total() / found.total() for found, true in pairs if found)
    recall = fmean((found & true).total() / true.total() for found, true in pairs if true)
    return precision, recall, 2 * precision * recall / (precision + recall)


def by_topicsite(html: str) -> str:
    page = Page(html)
    comments_in_markup(page)
    return extract(page).article.text


def by_trafilatura(html: str) -> str:
    return libraries.trafilatura.extract(html, include_comments=False) or ""


def by_newspaper(html: str) -> str:
    article = libraries.parse_with_newspaper(html)
    return article.text if article else ""


def compare(pages: Sequence[str], truths: Sequence[str]) -> None:
    extractors: dict[str, Extractor] = {
        "Topicsite (with metadata, walls and comments)": by_topicsite,
        "trafilatura (text only)": by_trafilatura,
        "newspaper4k (with metadata)": by_newspaper,
    }
    texts: dict[str, list[str]] = {name: [] for name in extractors}
    seconds = dict.fromkeys(extractors, 0.0)
    for extractor in extractors.values():
        extractor(pages[0])  # imports are not timed
    # Page by page, so that a change in the machine's load falls on all alike.
    for html in pages:
        for name, extractor in extractors.items():
            start = time.process_time()
            texts[name].append(extractor(html))
            seconds[name] += time.process_time() - start
    peer = seconds["newspaper4k (with metadata)"]
    print_table(
        [
            "Extractor",
            "Precision",
            "Recall",
            "F1",
            "F1, odd pages",
            "F1, even pages",
            "Pages/s",
            "× newspaper4k",
        ],
        (
            [
                name,
                *score(texts[name], truths),
                *(score(texts[name][half::2], truths[half::2])[2] for half in (0, 1)),
                f"{len(pages) / seconds[name]:.1f}",
                f"{peer / seconds[name]:.1f}",
            ]
            for name in extractors
        ),
    )


def describe(pages: Sequence[str], urls: Sequence[str]) -> None:
    """What else was found. The data has no answers for these, so they are counts, not scores."""
    counts: Counter[str] = Counter()
    for html, url in zip(pages, urls, strict=True):
        page = Page(html, url)
        extraction = extract(page)
        article = extraction.article
        counts["with a title"] += bool(article.title)
        counts["with a byline"] += bool(article.byline)
        counts["with a date"] += bool(article.published)
        counts["with a time and its zone"] += bool(getattr(article.published, "tzinfo", None))
        counts["taken for an article without a feed's word"] += is_article(page, article)
        counts["with comments"] += bool(comments_in_markup(page))
        if extraction.wall:
            counts[f"reported: {extraction.wall.name.lower()}"] += 1
    print_table([f"Of {len(pages)} pages", "Count"], counts.items())


def main() -> None:
    folder = argument_parser(__doc__).parse_args().data / "pages"
    answers = json.loads((folder / "ground-truth.json").read_text(encoding="utf8"))
    names = sorted(answers)
    pages = [
        gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes()).decode()
        for name in names
    ]
    compare(pages, [answers[name]["articleBody"] for name in names])
    describe(pages, [answers[name]["url"] for name in names])


if __name__ == "__main__":
    main()
