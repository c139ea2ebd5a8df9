"""Print what has happened since yesterday, in Markdown, or send it."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from topicsite.analysis.scope import Scope
from topicsite.digest import delivery, editions
from topicsite.digest.text import as_markdown, title_of
from topicsite.management import base
from topicsite.queries.digest import Digest, Moment, find_contents
from topicsite.support.errors import UserError
from topicsite.support.snapshot import snapshot


def _past_moment(text: str) -> Moment:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-03-31") from None
    time = time if time.tzinfo else time.replace(tzinfo=settings.DIGEST_AT.tzinfo)
    if time.year < 1900 or time > timezone.now():
        raise ArgumentTypeError(f"{text} is not between 1900 and now")
    return Moment(time)


class Command(base.Command):
    creates_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        either = parser.add_mutually_exclusive_group()
        either.add_argument(
            "--since", type=_past_moment, metavar="DATE", help="2026-03-31, or 2026-03-31T18:00"
        )
        either.add_argument(
            "--send",
            action="store_true",
            help="send what has not been sent yet to TOPICSITE_DIGEST_URLS",
        )

    def handle(self, *, since: Moment | None, send: bool, **options: Any) -> None:
        if send:
            self._send()
            return
        since = since or Moment.days_ago(1)
        with snapshot():
            digest = Digest(since.time, find_contents(since))
            text = f"# {title_of(timezone.now())}\n\n{as_markdown(digest, settings.SITE_URL)}\n"
            sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the terminal uses.
            sys.stdout.buffer.flush()
            if not digest and (latest := Scope().latest(1).end) and latest < since.time.date():
                self.stderr.write(f"The latest article is older: try --since {latest}.")

    def _send(self) -> None:
        if not settings.DIGEST_URLS:
            raise UserError("There is nowhere to send it: set TOPICSITE_DIGEST_URLS.")
        editions.publish()
        self.stderr.write(f"Messages sent: {delivery.send_editions()}")
