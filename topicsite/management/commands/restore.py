"""Load a backup into this database, SQLite or PostgreSQL."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from topicsite.corpus.models import Article, Comment
from topicsite.maintenance.backups import restore
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite all that this database holds"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        restore(file, self.progress, replace=replace)
        articles, comments = Article.objects.count(), Comment.objects.count()
        self.stderr.write(f"Restored; articles: {articles:,}, comments: {comments:,}.", str)
