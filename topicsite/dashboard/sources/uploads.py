"""An uploaded file: its preview with the choice of columns and, once imported, its report."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scraping.files.entries import Options
from topicsite.access.decorators import staff_required
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.importing.uploads import (
    last_import_like,
    lasting_options,
    preview_upload,
    save_upload,
)
from topicsite.corpus.models import Upload
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.forms import paginate
from topicsite.dashboard.sources.forms import FileForm, ImportOptionsForm
from topicsite.dashboard.sources.views import sources_page, start
from topicsite.jobs.models import Job
from topicsite.queries import sources


@require_POST
@staff_required
def receive(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST, request.FILES)
    if not form.is_valid():
        return sources_page(request, file_form=form)
    file = form.cleaned_data["file"]
    return redirect("sources:upload", save_upload(file.name, file).pk)


@staff_required
def upload(request: HttpRequest, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(Upload, pk=pk)
    job = sources.import_job(upload)
    if upload.report is not None:
        return _report(request, upload, job)
    if job and job.is_active:
        return redirect("sources:progress", job.pk)
    return _preview(request, upload, job)


@require_POST
@staff_required
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    Upload.objects.filter(pk=pk).delete()
    return redirect("sources:index")


def _preview(request: HttpRequest, upload: Upload, earlier_job: Job | None) -> HttpResponseBase:
    failure = ImportReport.from_dict(upload.failed_report) if upload.failed_report else None
    if failure and (file := _rejected_rows(request, failure)):
        return file
    if request.method == "POST":
        form = ImportOptionsForm(request.POST)
    else:
        form = ImportOptionsForm.from_options(Options(**upload.options), upload.outlet_name)
    options = form.options()
    this_upload = Upload.objects.filter(pk=upload.pk)
    if request.method == "POST":  # Each choice is saved, so that a reload shows it.
        this_upload.update(options=asdict(options), outlet_name=form.cleaned_data.get("outlet", ""))
    preview = preview_upload(upload, options)
    if "import" in request.POST and form.is_valid() and not preview.problem:
        this_upload.update(failed_report=None)
        return start("import", upload_id=upload.pk)
    earlier = last_import_like(upload)
    is_remembered = earlier and lasting_options(earlier) == options != Options()
    context = {
        "upload": upload,
        "form": form,
        "column_menus": form.fill_menus(preview),
        "preview": preview,
        "remembered_from": earlier if is_remembered else None,
        "earlier_error": earlier_job.error if earlier_job else "",
        "report": failure,
        "page": failure and paginate(request, failure.rejected, per_page=100),
    }
    return render(request, "sources/preview.html", context)


def _rejected_rows(request: HttpRequest, report: ImportReport) -> HttpResponseBase | None:
    rows = map(asdict, report.rejected)
    return requested_download(request, "rejected-rows", ["place", "cause"], rows)


def _report(request: HttpRequest, upload: Upload, job: Job | None) -> HttpResponseBase:
    report = ImportReport.from_dict(upload.report or {})
    if file := _rejected_rows(request, report):
        return file
    context = {
        "upload": upload,
        "report": report,
        "page": paginate(request, report.rejected, per_page=100),
        "job": job,
    }
    return render(request, "sources/report.html", context)
