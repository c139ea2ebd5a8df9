"""How much faster two one-core workers link a corpus than one.

The workers have separate data folders and share only PostgreSQL. Needs Linux, two cores and a
server to make a scratch database on:

    .ci/postgres run python -m benchmarks.workers DATA_DIR
"""

import os
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import django
import psycopg

from benchmarks.common import argument_parser, print_table, read_rows, write_rows

TOPICSITE = [sys.executable, "-m", "topicsite"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--comments", type=int, default=4000, help="about how many to link")
    options = parser.parse_args()
    server = os.environ.get("TOPICSITE_TEST_DATABASE_URL") or sys.exit(__doc__)
    first_core, second_core = sorted(os.sched_getaffinity(0))[:2]

    with TemporaryDirectory() as scratch, _database(server) as url, ExitStack() as workers:
        folder = Path(scratch)
        os.environ.update(TOPICSITE_DATABASE_URL=url, TOPICSITE_DATA_DIR=str(folder / "main"))
        comments = _import_corpus(options.data, options.comments, folder / "corpus.jsonl")
        _analyse_all_but_the_comments()

        workers.enter_context(_worker(folder / "first", first_core))
        with _worker(folder / "second", second_core):
            _warm_up(workers=2)
            two, batches = _link_everything()
        one, _ = _link_everything()

    print(f"{comments:,} comments in {batches} batches\n")
    print_table(
        ["Workers", "Seconds", "Comments a second", "Against one"],
        [[count, took, round(comments / took), one / took] for count, took in [(1, one), (2, two)]],
    )


def _import_corpus(data: Path, wanted: int, path: Path) -> int:
    articles, comments = [], 0
    for article in read_rows(data / "threads/news/articles.jsonl.xz"):
        if comments < wanted:
            articles.append(article)
            comments += len(article["comments"])
    subprocess.run(
        [*TOPICSITE, "import", write_rows(path, articles)], check=True, capture_output=True
    )
    return comments


def _analyse_all_but_the_comments() -> None:
    """Topics, stories and the linker's fit are one worker's job, and not what is timed here."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "topicsite.settings"
    django.setup()
    from topicsite.analysis import pipeline

    pipeline.begin()
    pipeline.finish()


def _warm_up(workers: int) -> None:
    """Hand out small batches until every worker has had one, and so has loaded its models."""
    from topicsite.analysis.models.linking import ArticleAnalysis
    from topicsite.corpus.models import Article
    from topicsite.jobs.models import Job
    from topicsite.jobs.queue import enqueue

    smallest = Article.objects.filter(comment_count__gt=0).order_by("comment_count")[:workers]
    while len(set(Job.objects.filter(kind="link_batch").values_list("holder"))) < workers:
        ArticleAnalysis.objects.all().delete()
        for article in smallest:
            enqueue("link_batch", batch=[article.pk])
        while Job.objects.active().exists():
            time.sleep(0.2)


def _link_everything() -> tuple[float, int]:
    """The whole analysis job's seconds, publishing included, and its number of batches."""
    from topicsite.analysis.models.linking import ArticleAnalysis, CommentVector, Verdict
    from topicsite.jobs.models import Job
    from topicsite.jobs.queue import enqueue

    for earlier in (ArticleAnalysis, CommentVector, Verdict):
        earlier.objects.all().delete()
    job = enqueue("analyze")
    while job.is_active:
        time.sleep(0.5)
        job.refresh_from_db()
    if job.state != Job.State.DONE or not (job.started_at and job.finished_at):
        sys.exit(job.error)
    return (job.finished_at - job.started_at).total_seconds(), job.parts.count()


@contextmanager
def _worker(folder: Path, core: int) -> Iterator[None]:
    command = ["taskset", "--cpu-list", str(core), *TOPICSITE, "worker", "--queue", "analysis"]
    with subprocess.Popen(command, env=os.environ | {"TOPICSITE_DATA_DIR": str(folder)}) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def _database(server: str) -> Iterator[str]:
    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    main()
