"""Remove old job logs and unpinned results now. Workers also do this by themselves."""

from typing import Any

from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_here
from topicsite.management import base


class Command(base.Command):
    creates_database = False

    def handle(self, **options: Any) -> None:
        summary = run_here("prune", self.progress)
        if Job.objects.active().filter(kind="clear_files").exists():
            summary += f"; {run_here('clear_files', self.progress)}"
        self.stderr.write(f"Done; {summary}.")
