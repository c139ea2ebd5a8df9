"""An upload's life: kept in the database, previewed, imported by a worker, and forgotten."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from scraping.files.entries import Options
from scraping.files.scratch import scratch_folder
from topicsite.corpus.cleaning import clean_line, digest
from topicsite.corpus.crawling.scrapes import fetch_missing_texts, scrape_outlets
from topicsite.corpus.importing.files import Preview, import_file, preview_file
from topicsite.corpus.importing.report import ImportReport
from topicsite.corpus.models import Outlet, Upload, UploadPiece
from topicsite.jobs.runner import Attempt
from topicsite.support.errors import UserError
from topicsite.support.progress import silent

MAX_UPLOAD_BYTES = 250 * 2**20
FILES_KEPT_FOR = timedelta(days=1)
# With its report go an upload's choices, which should serve a quarterly export too.
REPORTS_KEPT_FOR = timedelta(days=100)
_PIECE_BYTES = 4 * 2**20


def save_upload(name: str, file: IO[bytes]) -> Upload:
    """It starts with the choices made for the last import with the same columns."""
    with transaction.atomic():
        upload = Upload.objects.create(name=clean_line(name)[:255], size=0)
        for content in iter(partial(file.read, _PIECE_BYTES), b""):
            UploadPiece.objects.create(upload=upload, content=content)
            upload.size += len(content)
        upload.save(update_fields=["size"])
    if columns := preview_upload(upload, Options()).examples:
        upload.columns_digest = digest(ascii(sorted(columns)))
        if earlier := last_import_like(upload):
            upload.options = asdict(lasting_options(earlier))
        upload.save(update_fields=["columns_digest", "options"])
    return upload


def last_import_like(upload: Upload) -> Upload | None:
    alike = Upload.objects.filter(columns_digest=upload.columns_digest).exclude(columns_digest="")
    return alike.exclude(summary="").defer("report").first()


def lasting_options(upload: Upload) -> Options:
    """Those that follow from its columns, and so hold for another file that has them."""
    return replace(Options(**upload.options), article="", sheet="", encoding="", header_row=None)


def preview_upload(upload: Upload, options: Options) -> Preview:
    with _on_disk(upload) as path:
        return preview_file(path, options)


def import_upload(upload_id: int, attempt: Attempt | None = None) -> ImportReport:
    """Imports the file, then fetches what it only gave addresses of. Safe to repeat."""
    progress, job_id = (attempt.progress, attempt.job.pk) if attempt else (silent, None)
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None:
        raise UserError("The file was discarded before it was imported; upload it again.")
    if upload.report is None:
        with _on_disk(upload) as path:
            options = Options(**upload.options)
            report = import_file(
                path, options, outlet=upload.outlet_name, progress=progress, attempt=attempt
            )
        if not report.counts:
            Upload.objects.filter(pk=upload_id).update(failed_report=asdict(report))
            raise UserError(f"Nothing in the file could be imported. {report.main_cause}".strip())
        with transaction.atomic():
            Upload.objects.filter(pk=upload_id).update(report=asdict(report), summary=str(report))
            upload.pieces.all().delete()
    else:
        report = ImportReport.from_dict(upload.report)
    if report.without_text:
        fetch_missing_texts(progress, job_id=job_id)
    if report.followed_outlets:
        outlets = Outlet.objects.filter(pk__in=report.followed_outlets)
        scrape_outlets(outlets, progress, scheduled=True, job_id=job_id)
    return report


def forget_old_uploads() -> None:
    now = timezone.now()
    Upload.objects.filter(summary="", uploaded_at__lt=now - FILES_KEPT_FOR).delete()
    Upload.objects.filter(uploaded_at__lt=now - REPORTS_KEPT_FOR).delete()


@contextmanager
def _on_disk(upload: Upload) -> Iterator[Path]:
    # The name matters, as the outlet of articles that name none.
    stem = slugify(upload.name.partition(".")[0], allow_unicode=True)[:50]
    with scratch_folder() as folder:
        path = Path(folder, f"{stem}.upload")
        with path.open("wb") as file:
            pieces = upload.pieces.order_by("pk").values_list("content", flat=True)
            file.writelines(pieces.iterator(chunk_size=1))
        yield path
