"""Remove old job logs and unpinned results now. Workers also do this by themselves."""

from typing import Any

from topicsite.jobs.runner import run_here
from topicsite.management import base


class Command(base.Command):
    creates_database = False

    def handle(self, **options: Any) -> None:
        self.stderr.write(f"Done; {run_here('prune', self.progress)}.")
