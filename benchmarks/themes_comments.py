"""The dashboard's themes on real threads: what their labels describe, and whether they cohere.

A label describes a comment that uses one of its words. Newspaper comments are model-labelled with
the point that they make, which a theme's comments should share.
"""

from collections import Counter
from itertools import combinations
from pathlib import Path

from benchmarks.common import print_table, read_rows
from benchmarks.short_texts import parser_with_cache, sentence_vectors
from models_core.text.quotations import strip_quotations
from models_core.text.tokens import terms
from models_core.themes.anchored import find_themes
from models_core.themes.texts import Texts, without_repeats

FEWEST_COMMENTS = 35


def tally(texts: Texts, points: list[int | None]) -> Counter[str]:
    found = find_themes(texts)
    counts = Counter({"comments": len(texts), "themes": len(found)})
    for label, members, *_ in found:
        words = set(terms(" ".join(label)))
        described = sum(not words.isdisjoint(texts.terms[row]) for row in members)
        pairs = list(combinations((points[row] for row in members), 2))
        counts.update(
            placed=len(members),
            described=described,
            by_most=2 * described > len(members),
            pairs=len(pairs),
            same_point=sum(first is not None and first == second for first, second in pairs),
        )
    return counts


def measure(folder: Path, most: int, cache: Path | None) -> list[object]:
    answers = {row["id"]: row for row in read_rows(folder / "answers.jsonl.xz")}
    articles = read_rows(folder / "articles.jsonl.xz")
    total: Counter[str] = Counter()
    for article in [each for each in articles if len(each["comments"]) >= FEWEST_COMMENTS][:most]:
        answer = answers[article["id"]]
        labelled = [
            (comment["text"], label.get("point"))
            for comment in article["comments"]
            if (label := answer["labels"].get(comment["id"], {})).get("label") != "irrelevant"
            and comment["id"] not in answer["planted"]
        ]
        written = [text for text, _ in labelled]
        own = list(without_repeats(map(strip_quotations, written), "en"))
        texts = Texts(own, vectors=sentence_vectors(article["id"], written, cache))
        total += tally(texts, [point for _, point in labelled])
    return [
        f"{folder.name}, {total['comments']:,}",
        total["themes"],
        total["placed"] / total["comments"],
        total["described"] / total["placed"],
        total["by_most"] / total["themes"],
        total["same_point"] / total["pairs"] if total["same_point"] else "",
    ]


def main() -> None:
    parser = parser_with_cache(__doc__)
    parser.add_argument("--threads", type=int, default=30, help="the most of each kind")
    arguments = parser.parse_args()
    rows = [
        measure(arguments.data / "threads" / kind, arguments.threads, arguments.cache)
        for kind in ("newspapers", "news")
    ]
    header = ["Comments", "Themes", "In a theme", "Described", "Labels that fit most", "Same point"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
