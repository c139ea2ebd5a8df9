"""Times `topicsite import` on 100,000 comments, new and then again, beside Django's `loaddata`."""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from openpyxl import Workbook

from benchmarks.common import argument_parser, print_table, read_rows, timed

Row = dict[str, Any]

COLUMNS = ["article_url", "id", "parent", "author", "published", "text"]
# `loaddata` saves row by row at an even pace, so a part of the comments shows its rate.
PEER_COMMENTS = 10_000


def articles_with(comment_count: int, originals: list[Row]) -> Iterator[Row]:
    """The real threads, repeated under new ids until there are enough comments."""
    for number in count():
        article = originals[number % len(originals)]
        comments = article["comments"][:comment_count]
        yield article | {
            "id": f"a{number}",
            "url": f"https://{article['outlet']}/a{number}",
            "comments": [one | {"author": f"Reader {n}"} for n, one in enumerate(comments)],
        }
        if not (comment_count := comment_count - len(comments)):
            return


def comment_rows(articles: list[Row]) -> list[list[Any]]:
    """In order of time, as comment systems export them, so that articles are interleaved."""
    comments = [one | {"article_url": a["url"]} for a in articles for one in a["comments"]]
    comments.sort(key=lambda comment: comment["published"])
    return [COLUMNS, *([comment[column] for column in COLUMNS] for comment in comments)]


def write_jsonl(path: Path, articles: list[Row]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(article) + "\n" for article in articles)


def write_csv(path: Path, articles: list[Row]) -> None:
    with path.open("w", encoding="utf8", newline="") as file:
        csv.writer(file).writerows(comment_rows(articles))


def write_xlsx(path: Path, articles: list[Row]) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in comment_rows(articles):
        sheet.append([cell and "".join(filter(str.isprintable, cell)).lstrip("=") for cell in row])
    workbook.save(path)


def write_fixture(path: Path, articles: list[Row]) -> None:
    def objects() -> Iterator[Row]:
        yield {"model": "corpus.outlet", "pk": 1, "fields": {"name": "example.org"}}
        for pk, article in enumerate(articles, 1):
            fields = {"outlet": 1, "source_id": article["id"], "url": article["url"]}
            yield {"model": "corpus.article", "pk": pk, "fields": fields}
            for one in article["comments"]:
                fields = {name: one[name] for name in ("author", "published", "text")}
                fields |= {"article": pk, "source_id": one["id"]}
                yield {"model": "corpus.comment", "fields": fields}

    write_jsonl(path, list(objects()))


def topicsite(folder: Path, *arguments: str) -> tuple[str, float]:
    """What the command printed, and its seconds from start to exit."""
    environment = os.environ | {"TOPICSITE_DATA_DIR": str(folder), "TOPICSITE_DATABASE_URL": ""}
    command = [sys.executable, "-m", "topicsite", *arguments]
    return timed(
        lambda: (
            subprocess.run(
                command, env=environment, check=True, capture_output=True, text=True
            ).stdout
        )
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--comments", type=int, default=100_000)
    parser.add_argument("--xlsx", action="store_true", help="also time a workbook")
    arguments = parser.parse_args()
    originals = read_rows(arguments.data / "threads/blogs/articles.jsonl.xz")
    articles = list(articles_with(arguments.comments, originals))
    writers = {f"JSON Lines, with {len(articles):,} articles’ text": write_jsonl, "CSV": write_csv}
    if arguments.xlsx:
        writers["xlsx"] = write_xlsx

    table: list[list[object]] = []
    for name, write in {**writers, "Django’s loaddata": write_fixture}.items():
        with TemporaryDirectory() as temporary:
            folder, path = Path(temporary, "data"), Path(temporary, "input.jsonl")
            topicsite(folder, "export", "articles")  # Creates the tables.
            if write is write_fixture:
                write(path, list(articles_with(PEER_COMMENTS, originals)))
                _, seconds = topicsite(folder, "loaddata", str(path))
                rate = f"{PEER_COMMENTS / seconds:,.0f}"
                table.append([name, f"{PEER_COMMENTS:,}", f"{seconds:.1f}", rate, "", ""])
                continue
            write(path, articles)
            _, seconds = topicsite(folder, "import", "--no-fetch", str(path))
            again, seconds_again = topicsite(folder, "import", "--no-fetch", str(path))
            table.append([
                name, f"{arguments.comments:,}", f"{seconds:.1f}",
                f"{arguments.comments / seconds:,.0f}", f"{seconds_again:.1f}",
                again.splitlines()[0].removeprefix(f"{path}: "),
            ])  # fmt: skip
    header = ["File", "Comments", "Seconds", "Comments a second", "Seconds again", "Second result"]
    print_table(header, table)


if __name__ == "__main__":
    main()
