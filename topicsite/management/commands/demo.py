"""Run Topicsite on a fictional sample newsroom, in a data folder of its own."""

import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from topicsite.demo.running import admin_sign_in, is_populated, sample_newsroom
from topicsite.management import base
from topicsite.server import DEFAULT_PORT, serve
from topicsite.support.processes import start_topicsite


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument(
            "--prepare", action="store_true", help="scrape and analyse the sample, then stop"
        )

    def handle(self, *, port: int, prepare: bool, **options: Any) -> None:
        if not prepare and not is_populated():
            # In a process of its own, so that the models don't stay in the web server's memory.
            above = {"TOPICSITE_DATA_DIR": str(settings.DATA_DIR.parent)}
            with start_topicsite("demo", "--prepare", variables=above) as child:
                try:
                    if child.wait():
                        sys.exit(child.returncode)
                finally:
                    child.terminate()
        with sample_newsroom(self.progress):
            if prepare:
                return
            self.stdout.write(
                "All outlets, stories and comments here are fictional and model-written.\n"
                f"To start afresh, delete {settings.DATA_DIR}\n"
                'Reading needs no sign-in. To see news arrive, press "Re-scrape all" under Sources.'
            )
            serve(port, sign_in=admin_sign_in())
