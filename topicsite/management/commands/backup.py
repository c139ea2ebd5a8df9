"""Save everything to one file, even while Topicsite runs."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from topicsite.maintenance.backups import back_up
from topicsite.management import base
from topicsite.support.schema import location


class Command(base.Command):
    creates_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite an earlier backup of this data"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        saved = back_up(file, self.progress, replace=replace)
        source, size = location(), file.stat().st_size / 1e6
        self.stderr.write(f"Saved {file} ({size:,.1f} MB) from {source}; {saved}.")
