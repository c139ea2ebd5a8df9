"""Load a backup into this database, SQLite or PostgreSQL."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from topicsite.digest.editions import resume_after_restore
from topicsite.maintenance.backups import restore
from topicsite.management import base
from topicsite.support.errors import UserError
from topicsite.support.schema import location


class Command(base.Command):
    needs_database = False  # It opens it for itself alone.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite all that this database holds"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        if not file.exists():
            raise UserError(f"There is no file {file}.")
        with base.open_database(create=True, alone=True):
            restored = restore(file, self.progress, replace=replace)
            resume_after_restore()
        self.stderr.write(f"Restored into {location()}; {restored}.")
