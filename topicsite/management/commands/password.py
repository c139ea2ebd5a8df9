"""Make and print a new password for the admin, or for another user."""

from argparse import ArgumentParser
from typing import Any

from topicsite.access import accounts
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="default: the admin")

    def handle(self, *, username: str | None, **options: Any) -> None:
        if username is None:
            username, password = accounts.reset_admin()
        else:
            password = accounts.reset_password(accounts.user_named(username))
        self.stdout.write(accounts.describe_sign_in(username, password))
