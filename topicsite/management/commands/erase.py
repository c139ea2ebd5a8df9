"""Delete an outlet, a commenter's comments or one comment for good."""

import sys
from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from topicsite.corpus.cleaning import clean_line
from topicsite.corpus.identity.commenters import Pseudonyms
from topicsite.corpus.identity.outlets import existing_outlet
from topicsite.corpus.models import Comment, CommentAlias
from topicsite.jobs.runner import run_here
from topicsite.management import base
from topicsite.support.errors import UserError


class Command(base.Command):
    creates_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_subparsers(dest="what", required=True)
        outlet = what.add_parser("outlet", help="an outlet, with its articles and comments")
        outlet.add_argument("name")
        commenter = what.add_parser("commenter", help="their comments, now and in later scrapes")
        commenter.add_argument("name", help="a pseudonym or, with --outlet, the name shown there")
        commenter.add_argument("--outlet")
        comment = what.add_parser("comment", help="one comment, now and in later scrapes")
        comment.add_argument("name", metavar="id", help="as `topicsite export comments` gives it")
        comment.add_argument("--outlet", required=True)
        comment.add_argument("--article", required=True, help="the article's id or address")
        for each in (outlet, commenter, comment):
            each.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, *, what: str, name: str, yes: bool, **options: Any) -> None:
        if what == "outlet":
            outlet = existing_outlet(name)
            self._confirm(f"Delete {outlet} (articles: {outlet.articles.count():,})", yes)
            result = run_here("delete_outlet", self.progress, outlet_id=outlet.pk)
        elif what == "comment":
            comment = _find_comment(name, options["outlet"], options["article"])
            self._confirm(f"Delete the comment {str(comment)!r}", yes)
            result = run_here("delete_comments", self.progress, comment_ids=[comment.pk])
        else:
            pseudonyms = [clean_line(name)]
            if options["outlet"]:
                pseudonyms = list(Pseudonyms(existing_outlet(options["outlet"])).all_of(name))
            count = Comment.objects.filter(author__in=pseudonyms).count()
            # Results may still hold the words of comments that their source has removed.
            is_known = count or CommentAlias.objects.filter(author__in=pseudonyms).exists()
            if not any(pseudonyms) or not is_known:
                raise UserError(
                    f"No stored comment is by {name!r}. Give a pseudonym, or a name exactly as "
                    "the outlet shows it together with --outlet."
                )
            self._confirm(f"Erase {pseudonyms[0]} (comments: {count:,})", yes)
            result = run_here("erase_commenters", self.progress, pseudonyms=pseudonyms)
        self.stderr.write(f"Done; {result}.")

    def _confirm(self, action: str, is_confirmed: bool) -> None:
        if is_confirmed:
            return
        if not sys.stdin.isatty():
            raise UserError(f"{action} for good? Add --yes to go ahead.")
        if input(f"{action} for good? [y/N] ").strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was deleted.")


def _find_comment(source_id: str, outlet: str, article: str) -> Comment:
    comments = Comment.objects.filter(article__outlet=existing_outlet(outlet), source_id=source_id)
    found = comments.filter(Q(article__source_id=article) | Q(article__url=article))
    if len(found) != 1:
        raise UserError(
            f"No single comment has the id {source_id!r} under the article {article!r}. "
            "`topicsite export comments` lists both ids."
        )
    return found[0]
