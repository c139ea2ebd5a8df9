"""What all commands share: a prepared database, progress, and errors in one sentence."""

import sys
import time
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import DEFAULT_DB_ALIAS, OperationalError, connections
from django.db import Error as DatabaseError
from filelock import FileLock

from topicsite.errors import UserError
from topicsite.logs import redact
from topicsite.outages import explain_outage
from topicsite.schema import upgrade

_SECONDS_BETWEEN_LINES = 2.0


class Command(BaseCommand):
    """Subclasses write `handle`. The module's docstring is the command's help."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color",
        "--force-color",
    }  # fmt: skip
    needs_database = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = sys.modules[type(self).__module__].__doc__ or ""
        self._last_stage = ""
        self._last_line_at = 0.0

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except (DatabaseError, OSError) as error:
            cause = redact(str(error).partition("\n")[0])
            if outage := explain_outage(error):
                raise UserError(f"{outage} ({cause})") from error
            if isinstance(error, OperationalError):
                raise UserError(f"The database cannot be used: {cause}.") from error
            raise

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._last_stage or now - self._last_line_at >= _SECONDS_BETWEEN_LINES:
            self._last_stage, self._last_line_at = stage, now
            self.stderr.write(f"{stage}: {done:,} of {total:,}" if total else stage, str)


def prepare_database() -> None:
    """Creates or upgrades the tables. Commands that start together take turns."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        upgrade(connections[DEFAULT_DB_ALIAS])
