"""Run jobs and the schedule, on this machine or on any that reaches the database."""

import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from topicsite.jobs.registry import THREADS
from topicsite.jobs.supervisor import workers_running
from topicsite.jobs.worker import work
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue",
            choices=list(THREADS),
            help="take only these jobs (default: those of every queue)",
        )
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, queue: str | None, supervised: bool, **options: Any) -> None:
        if queue and supervised:
            work(queue, supervised)
        self.stderr.write("Waiting for jobs (Ctrl-C stops).")
        with workers_running([queue] if queue else THREADS):
            while True:
                time.sleep(3600)
