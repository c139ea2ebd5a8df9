"""Add or list the people who may sign in."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from topicsite.access import accounts
from topicsite.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a user and print their password")
        add.add_argument("username")
        add.add_argument("--role", choices=accounts.ROLES, default="reader")
        actions.add_parser("list", help="print each user's name and role")

    def may_install(self, **options: Any) -> bool:
        return options["action"] == "add"

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "add":
            password = accounts.add_user(options["username"], options["role"])
            self.stdout.write(accounts.describe_sign_in(options["username"], password))
            return
        for user in User.objects.order_by("username"):
            role = accounts.role_of(user) if user.is_active else "deactivated"
            self.stdout.write(f"{user.username}\t{role}")
