from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from topicsite.access.admin_site import StaffAdmin
from topicsite.corpus.models import Article, Outlet
from topicsite.corpus.models.scrapes import ScrapePlan, ScrapeReport
from topicsite.corpus.storing.outlets import check_name, rename_outlet
from topicsite.corpus.tasks import request_scrape
from topicsite.jobs.admin import show_jobs
from topicsite.jobs.queue import enqueue
from topicsite.maintenance.admin.confirming import ask_first
from topicsite.support.errors import UserError


class PlanInline(admin.StackedInline):
    model = ScrapePlan
    can_delete = False
    max_num = 0
    verbose_name = verbose_name_plural = "Scraping"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff


class OutletForm(forms.ModelForm):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            check_name(self.instance, name)
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return name


@admin.register(Outlet)
class OutletAdmin(StaffAdmin):
    list_display = ["name", "articles", "schedule", "last_scrape"]
    list_select_related = ["plan"]
    search_fields = ["name"]
    form = OutletForm
    readonly_fields = ["url"]
    inlines = [PlanInline]
    actions = ["rescrape", "merge", "delete_for_good"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def get_queryset(self, request: HttpRequest) -> QuerySet[Outlet]:
        reports = ScrapeReport.objects.concluded().filter(outlet=OuterRef("pk"))[:1]
        return Outlet.objects.annotate(
            article_count=Count("articles"),
            scraped_at=Subquery(reports.values("finished_at")),
            problem=Subquery(reports.values("problem")),
        ).order_by("name")

    def save_model(self, request: HttpRequest, outlet: Outlet, form: Any, change: bool) -> None:
        if "name" in form.changed_data:
            rename_outlet(outlet.pk, outlet.name)
            enqueue("analyze")  # Topics keep an outlet's own name out of their words.

    def get_urls(self) -> list[URLPattern]:
        return [self.button("rescrape-all/", self.rescrape_all), *super().get_urls()]

    @admin.display(ordering="article_count")
    def articles(self, outlet: Any) -> str:
        url = reverse("admin:corpus_article_changelist", query={"outlet__id__exact": outlet.pk})
        return format_html('<a href="{}">{}</a>', url, f"{outlet.article_count:,}")

    @admin.display
    def schedule(self, outlet: Outlet) -> str:
        if not hasattr(outlet, "plan"):
            return "Imported, not scraped"
        minutes = outlet.plan.interval.total_seconds() / 60
        return f"Every {minutes:,.0f} minutes" if outlet.plan.interval_minutes else "When asked"

    @admin.display(ordering="scraped_at")
    def last_scrape(self, outlet: Any) -> str | None:
        if outlet.scraped_at is None:
            return None
        return f"{outlet.scraped_at:%Y-%m-%d %H:%M} UTC. {outlet.problem}"

    def rescrape_all(self, request: HttpRequest) -> HttpResponse:
        return show_jobs([enqueue("scrape_all")])

    @admin.action(description="Re-scrape")
    def rescrape(self, request: HttpRequest, outlets: QuerySet[Outlet]) -> HttpResponse:
        return show_jobs([request_scrape(outlet) for outlet in outlets])

    @admin.action(description="Merge into one")
    def merge(self, request: HttpRequest, outlets: QuerySet[Outlet]) -> HttpResponse | None:
        chosen = {str(outlet.pk): outlet for outlet in outlets}
        if len(chosen) < 2:
            self.message_user(request, "Choose two or more outlets to merge.", messages.ERROR)
            return None
        if (target := chosen.pop(request.POST.get("into", ""), None)) is None:
            context = {"title": "Merge these outlets?", "outlets": chosen.values()}
            context |= self.admin_site.each_context(request)
            return TemplateResponse(request, "admin/corpus/outlet/merge.html", context)
        return show_jobs(
            [enqueue("merge_outlets", source_id=o.pk, target_id=target.pk) for o in chosen.values()]
        )

    @admin.action(description="Delete for good")
    def delete_for_good(self, request: HttpRequest, outlets: QuerySet[Outlet]) -> HttpResponse:
        names = ", ".join(outlet.name for outlet in outlets)
        articles = Article.objects.filter(outlet__in=list(outlets)).count()
        warning = f"Articles to go with them: {articles:,}, with their comments and corrections."
        return ask_first(self, request, f"Delete {names}?", warning) or show_jobs(
            [enqueue("delete_outlet", outlet_id=outlet.pk) for outlet in outlets]
        )
