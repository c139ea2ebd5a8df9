"""Jobs in the admin: state, progress, history, cancelling and running again."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from topicsite.access.admin_site import StaffAdmin
from topicsite.jobs import queue
from topicsite.jobs.models import Job, Worker
from topicsite.jobs.views import problems

PARTS_SHOWN = 100


def show_jobs(jobs: list[Job]) -> HttpResponse:
    """Go to where these jobs' progress can be watched."""
    if len(jobs) == 1:
        return redirect("admin:jobs_job_change", jobs[0].pk)
    return redirect("admin:jobs_job_changelist")


@admin.register(Job)
class JobAdmin(StaffAdmin):
    list_display = ["title", "progress", "created_at", "attempts"]
    list_filter = ["state", "queue"]
    show_full_result_count = False
    search_fields = ["title"]
    actions = ["cancel", "run_again"]

    def get_urls(self) -> list[URLPattern]:
        progress = self.admin_site.admin_view(self.progress_view)
        return [
            self.button("analyze/", self.analyze),
            path("<int:pk>/progress/", progress, name="jobs_job_progress"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"title": "Jobs", "problems": problems().values()}
        return super().changelist_view(request, context | {"workers": Worker.objects.alive()})

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Job], search_term: str
    ) -> tuple[QuerySet[Job], bool]:
        # Parts are on their job's page. Actions still reach one that is chosen there.
        listed = queryset.filter(parent=None) if request.method == "GET" else queryset
        return super().get_search_results(request, listed, search_term)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        job = get_object_or_404(Job, pk=object_id if object_id.isdecimal() else None)
        context = {
            "title": job.title,
            "job": job,
            "parts": job.parts.order_by("pk")[:PARTS_SHOWN],
            "is_changing": job.is_active or (job.follow_up and job.follow_up.is_active),
            "problems": problems().values(),
        }
        return self.page(request, "admin/jobs/job/detail.html", context)

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return HttpResponse(self.progress(get_object_or_404(Job, pk=pk)))

    @admin.display(ordering="state")
    def progress(self, job: Job) -> str:
        return render_to_string("admin/jobs/job/state.html", {"job": job, "polls": True})

    def analyze(self, request: HttpRequest) -> HttpResponse:
        return show_jobs([queue.enqueue("analyze")])

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> HttpResponse:
        chosen = list(jobs)
        cancelled = sum(queue.cancel(job, f"Cancelled by {request.user}.") for job in chosen)
        if not cancelled:
            self.message_user(request, "It had already ended.", messages.WARNING)
        return show_jobs(chosen)

    @admin.action(description="Run again")
    def run_again(self, request: HttpRequest, jobs: QuerySet[Job]) -> HttpResponse:
        return show_jobs([queue.enqueue(job.kind, **job.arguments) for job in jobs])
