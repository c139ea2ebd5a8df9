"""Issue, list or revoke API tokens."""

from argparse import ArgumentParser
from typing import Any

from topicsite.access.accounts import issue_token, user_named
from topicsite.access.models import ApiToken
from topicsite.management import base
from topicsite.support.errors import UserError


class Command(base.Command):
    creates_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        issue = actions.add_parser("issue", help="print a new token, which is not shown again")
        issue.add_argument("username")
        issue.add_argument("--name", default="API token", help="what it is for")
        actions.add_parser("list", help="print each token's number, user, date and name")
        revoke = actions.add_parser("revoke", help="make a token stop working")
        revoke.add_argument("number", type=int, help="from `topicsite token list`")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "issue":
            _, secret = issue_token(user_named(options["username"]), options["name"][:100])
            self.stdout.write(secret)
        elif action == "list":
            for token in ApiToken.objects.select_related("user").order_by("pk"):
                self.stdout.write(f"{token.pk}\t{token.user}\t{token.created_at:%Y-%m-%d}\t{token}")
        elif not ApiToken.objects.filter(pk=options["number"]).delete()[0]:
            raise UserError(f"There is no token number {options['number']}.")
