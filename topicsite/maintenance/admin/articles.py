from difflib import SequenceMatcher

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from models_core.text.sentences import sentences
from topicsite.access.admin_site import StaffAdmin
from topicsite.corpus.models import Article, ArticleVersion
from topicsite.corpus.search import search
from topicsite.corpus.storing.articles import restore_version
from topicsite.jobs.admin import show_jobs
from topicsite.jobs.queue import enqueue
from topicsite.maintenance.admin.confirming import ask_first

MOST_TO_RESCRAPE = 200


@admin.register(Article)
class ArticleAdmin(StaffAdmin):
    """Read-only: an edit here would leave the sentences and the results behind."""

    list_display = ["__str__", "outlet", "day", "comment_count"]
    list_filter = ["outlet"]
    list_select_related = ["outlet"]
    search_fields = ["title"]
    fields = ["outlet", "title", "byline", "url", "published", "language", "comment_count", "text"]
    actions = ["rescrape", "delete_for_good"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        return Article.objects.defer("text")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Article], search_term: str
    ) -> tuple[QuerySet[Article], bool]:
        return search(queryset, search_term).records if search_term.strip() else queryset, False

    def view_on_site(self, article: Article) -> str:
        return reverse("reader:article", args=[article.pk])

    @admin.action(description="Re-scrape")
    def rescrape(self, request: HttpRequest, articles: QuerySet[Article]) -> HttpResponse | None:
        if articles.count() > MOST_TO_RESCRAPE:
            advice = f"Choose at most {MOST_TO_RESCRAPE} articles, or re-scrape their outlet."
            self.message_user(request, advice, messages.ERROR)
            return None
        return show_jobs([enqueue("scrape_article", article_id=each.pk) for each in articles])

    @admin.action(description="Delete for good")
    def delete_for_good(self, request: HttpRequest, articles: QuerySet[Article]) -> HttpResponse:
        article_ids = sorted(articles.values_list("pk", flat=True))
        warning = f"Articles chosen: {len(article_ids):,}. Their comments and corrections go too."
        return ask_first(self, request, "Delete these articles?", warning) or show_jobs(
            [enqueue("delete_articles", article_ids=article_ids)]
        )


@admin.register(ArticleVersion)
class ArticleVersionAdmin(StaffAdmin):
    list_display = ["__str__", "article__outlet", "state", "kept_at"]
    list_filter = ["state", "article__outlet"]
    fields = ["article", "state", "kept_at", "changes"]
    actions = ["restore"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ArticleVersion]:
        return ArticleVersion.objects.select_related("article__outlet").defer("article__text")

    @admin.display(description="Against the text on show")
    def changes(self, version: ArticleVersion) -> str:
        shown, kept = (
            [line for line in [each.title, *sentences(each.text, version.article.language)] if line]
            for each in (version.article, version)
        )
        passages = [
            (tag == "equal", " ".join(shown[a:b]), " ".join(kept[c:d]))
            for tag, a, b, c, d in SequenceMatcher(None, shown, kept, autojunk=False).get_opcodes()
        ]
        return render_to_string("admin/corpus/articleversion/changes.html", {"passages": passages})

    @admin.action(description="Show this version")
    def restore(self, request: HttpRequest, versions: QuerySet[ArticleVersion]) -> None:
        chosen = {version.article_id: version for version in versions}
        if len(chosen) < len(versions):
            self.message_user(request, "Choose one version of each article.", messages.ERROR)
        elif not chosen:
            self.message_user(request, "That version is on show already.", messages.WARNING)
        else:
            for version in chosen.values():
                restore_version(version)
            enqueue("analyze")
            self.message_user(request, "It is on show now. The text that it replaced is kept here.")
