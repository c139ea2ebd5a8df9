"""Save everything to one file, even while Topicsite runs."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from topicsite.maintenance.backups import back_up
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite the file if it exists"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        back_up(file, self.progress, replace=replace)
        self.stderr.write(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB).", str)
