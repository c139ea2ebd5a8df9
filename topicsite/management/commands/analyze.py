"""Bring all results up to date."""

from argparse import ArgumentParser
from typing import Any

from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_here
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--refit", action="store_true", help="fit the linker anew on today's corpus"
        )

    def handle(self, *, refit: bool, **options: Any) -> None:
        # Without arguments it is the very job that follows a scrape, so a waiting one is joined.
        arguments = {"refit": True} if refit else {}
        done = [run_here("analyze", self.progress, **arguments)]
        if Job.objects.active().filter(kind="reanalyze").exists():
            done.append(run_here("reanalyze", self.progress))
        self.stderr.write(f"Done; {'; '.join(done)}.")
