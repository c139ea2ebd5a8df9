"""Run the web server, the workers and the schedule."""

from argparse import ArgumentParser
from typing import Any

from topicsite.management import base
from topicsite.server import DEFAULT_PORT, LOOPBACK, serve


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument(
            "--host",
            default=LOOPBACK,
            help="the address to listen on; other machines also need TOPICSITE_URL set",
        )
        parser.add_argument(
            "--no-workers", action="store_true", help="leave the jobs to `topicsite worker`"
        )

    def handle(self, *, port: int, host: str, no_workers: bool, **options: Any) -> None:
        serve(port, host, workers=not no_workers)
