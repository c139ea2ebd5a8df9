from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from topicsite.access.admin_site import StaffAdmin
from topicsite.corpus.models import Article
from topicsite.corpus.search.matching import search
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
