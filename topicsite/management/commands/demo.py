"""Run Topicsite on a fictional sample newsroom, in a data folder of its own."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from topicsite.demo.running import sample_newsroom
from topicsite.jobs.serving import DEFAULT_PORT, serve
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")

    def handle(self, *, port: int, **options: Any) -> None:
        with sample_newsroom(self.progress):
            self.stdout.write(
                "All outlets, stories and comments here are fictional and model-written.\n"
                f"To start afresh, delete {settings.DATA_DIR}\n"
                'Reading needs no sign-in. To see news arrive, press "Re-scrape all" under Sources.'
            )
            serve(port, new_password=True)
