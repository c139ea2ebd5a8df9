"""Time and memory of an article's themes, through the page and a newly started worker.

The comments are real. Their stored vectors are stand-ins of the encoder's size, made from their
words, because encoding 50,000 takes minutes and the time does not depend on the values.
"""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django

from benchmarks.common import argument_parser, print_table, timed

SIZES = [1000, 1000, 10_000, 50_000]
_DIMENSIONS = 384


def store_analysed_articles(data: Path) -> list[int]:
    django.setup()
    import numpy as np

    from benchmarks.short_texts import real_comments
    from models_core.text.tokens import terms
    from models_core.text.vocabulary import Vocabulary
    from topicsite.analysis.encoding import pack
    from topicsite.analysis.models.linking import ArticleAnalysis, CommentVector, Label, Verdict
    from topicsite.corpus.models import Article, Comment, Outlet
    from topicsite.management.base import prepare_database

    prepare_database()
    texts = real_comments(data)
    words = [terms(text) for text in texts]
    vocabulary = Vocabulary.of(words, 5)
    axes = np.random.default_rng(0).standard_normal((len(vocabulary), _DIMENSIONS), np.float32)
    vectors = vocabulary.encode(words).counts(len(vocabulary)).sign() @ axes
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)

    outlet = Outlet.objects.create(name="benchmark.example")
    rows = cycle(range(len(texts)))
    for number, size in enumerate(SIZES):
        chosen = list(islice(rows, size))
        article = Article.objects.create(
            outlet=outlet, source_id=str(number), language="en", text=" ".join(texts[:20])
        )
        comments = Comment.objects.bulk_create(
            Comment(article=article, source_id=str(place), text=texts[row])
            for place, row in enumerate(chosen)
        )
        Verdict.objects.bulk_create(
            Verdict(comment=comment, article=article, label=Label.GENERAL, relevance=1)
            for comment in comments
        )
        CommentVector.objects.bulk_create(
            CommentVector(comment=comment, data=pack(vectors[row]))
            for comment, row in zip(comments, chosen, strict=True)
        )
        ArticleAnalysis.objects.create(
            article=article, revision=1, background_number=1, encoder="any", general_count=size
        )
    return list(Article.objects.order_by("pk").values_list("pk", flat=True))


def visit(article_ids: list[int]) -> list[list[object]]:
    django.setup()
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.get("/themes/")

    def themes(article_id: int) -> None:
        while (page := client.get(f"/themes/panel/?article={article_id}")).status_code == 202:
            time.sleep(0.25)
        if "theme-label" not in page.text:
            raise RuntimeError("The page shows no themes.")

    # Supervised, it does the work in this very process, and ends when the pipe closes.
    command = [sys.executable, "-m", "topicsite", "worker", "--queue", "views", "--supervised"]
    rows: list[list[object]] = []
    with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
        for size, article_id in zip(SIZES, article_ids, strict=True):
            first, again = (timed(partial(themes, article_id))[1] for _ in range(2))
            peaks = map(_peak_megabytes, (os.getpid(), worker.pid))
            rows.append([f"{size:,}" + ("" if rows else ", with start-up"), first, again, *peaks])
    return rows


def _peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024


def in_new_process(work: Any, argument: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, argument).result()


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    with TemporaryDirectory() as folder:
        os.environ.pop("TOPICSITE_DATABASE_URL", None)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="topicsite.settings",
            TOPICSITE_DATA_DIR=folder,
            TOPICSITE_PUBLIC="true",
        )
        rows = in_new_process(visit, in_new_process(store_analysed_articles, data))
    header = ["Comments", "First visit (s)", "Next visit (s)", "Web (MB)", "Worker (MB)"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
