"""Comments read from the saved pages, for each half of them."""

import hashlib
import json
from collections import defaultdict
from statistics import fmean

from benchmarks.common import argument_parser, print_table
from scraping.comments.reading import comments_in_markup
from scraping.page import Page

_HALVES = ("development", "held out")
_FIGURES = ("Comment passages found", "Article passages taken", "With an author", "With a time")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def main() -> None:
    folder = argument_parser(__doc__).parse_args().data / "comment-pages"
    answers = json.loads((folder / "answers.json").read_text(encoding="utf8"))
    outcomes: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
    for name, answer in answers.items():
        comments = comments_in_markup(Page.from_file(folder / name))
        texts = [letters(comment.text) for comment in comments]
        found = (
            [any(letters(passage) in text for text in texts) for passage in answer["comments"]],
            [any(letters(passage) in text for text in texts) for passage in answer["article"]],
            [bool(comment.author) for comment in comments],
            [bool(comment.published) for comment in comments],
        )
        for half in (_HALVES[hashlib.sha256(name.encode()).digest()[0] % 2], "all"):
            for figure, values in zip(_FIGURES, found, strict=True):
                outcomes[half, figure] += values
    print_table(
        ["Pages", "Comments", *_FIGURES],
        (
            [half, len(outcomes[half, _FIGURES[-1]]), *(fmean(outcomes[half, f]) for f in _FIGURES)]
            for half in (*_HALVES, "all")
        ),
    )


if __name__ == "__main__":
    main()
