from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from topicsite.access.admin_site import StaffAdmin
from topicsite.corpus.cleaning import clean_line
from topicsite.corpus.identity.commenters import Pseudonyms
from topicsite.corpus.models import Comment, Outlet, PseudonymSalt
from topicsite.corpus.search import search
from topicsite.jobs.admin import show_jobs
from topicsite.jobs.queue import enqueue
from topicsite.maintenance.admin.confirming import ask_first
from topicsite.support.bulk import batched


@admin.register(Comment)
class CommentAdmin(StaffAdmin):
    """Read-only. It is here to find a comment or a commenter to erase."""

    list_display = ["__str__", "author", "article__outlet", "published"]
    list_filter = ["article__outlet"]
    search_fields = ["text"]
    search_help_text = (
        "Words from a comment, a pseudonym, or a name exactly as the outlet shows it."
    )
    show_full_result_count = False
    fields = ["article", "author", "published", "url", "votes", "text"]
    actions = ["delete_for_good", "erase_commenters"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Comment]:
        return Comment.objects.select_related("article__outlet").defer("article__text")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Comment], search_term: str
    ) -> tuple[QuerySet[Comment], bool]:
        name = clean_line(search_term)
        if not name or not PseudonymSalt.objects.exists():
            return queryset, False
        by_name = Q(
            author__in={p for each in Outlet.objects.all() for p in Pseudonyms(each).all_of(name)}
        )
        # Not both: among a commenter's own comments, one that mentions them would be erased too.
        theirs = queryset.filter(by_name)
        return theirs if theirs.exists() else search(queryset, name).records, False

    @admin.action(description="Delete for good")
    def delete_for_good(self, request: HttpRequest, comments: QuerySet[Comment]) -> HttpResponse:
        comment_ids = sorted(comments.values_list("pk", flat=True))
        warning = (
            f"Comments chosen: {len(comment_ids):,}. No scrape or import will bring them back. "
            "Replies to them and their authors’ other comments stay."
        )
        return ask_first(self, request, "Delete these comments?", warning) or show_jobs(
            [enqueue("delete_comments", comment_ids=comment_ids)]
        )

    @admin.action(description="Erase their authors for good")
    def erase_commenters(
        self, request: HttpRequest, comments: QuerySet[Comment]
    ) -> HttpResponse | None:
        authors = comments.exclude(author="").values_list("author", flat=True)
        pseudonyms = sorted(set(authors))
        if not pseudonyms:
            self.message_user(request, "These comments have no author to erase.", messages.ERROR)
            return None
        count = sum(Comment.objects.filter(author__in=some).count() for some in batched(pseudonyms))
        warning = (
            f"Commenters: {len(pseudonyms):,}. Their comments in all: {count:,}. "
            "No scrape or import will bring them back."
        )
        return ask_first(self, request, "Erase these commenters?", warning) or show_jobs(
            [enqueue("erase_commenters", pseudonyms=pseudonyms)]
        )
