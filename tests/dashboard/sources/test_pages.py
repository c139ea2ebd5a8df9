import re
from datetime import date, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from tests import factories
from tests.loopback import lookups  # noqa: F401
from topicsite.corpus.crawling.sources import add_source
from topicsite.corpus.importing.uploads import forget_old_uploads
from topicsite.corpus.models import Comment, Outlet, Upload, UploadPiece
from topicsite.demo.servers import SampleSites
from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_job

pytestmark = pytest.mark.django_db

MARKUP = "<script>alert(1)</script>"
GERMAN = f"Seite;Beitrag;Datum\nhttps://ledger.example/a1;{MARKUP};01/02/2026\n;Verloren;\n"
CHOICES = {"column_article_url": "column:Seite", "column_text": "column:Beitrag"}


def upload(client, content, name="comments.csv"):
    file = SimpleUploadedFile(name, content.encode())
    return client.post(reverse("sources:receive"), {"file": file}).url


def work():
    """Runs the job just asked for, but not the analysis after it, which has its own tests."""
    run_job(Job.objects.active().get().pk)
    Job.objects.filter(kind="analyze").update(state=Job.State.DONE, request_key=None)


def test_an_empty_install_asks_for_an_address_or_a_file(admin_client):
    page = admin_client.get("/", follow=True).text
    assert "Bring in some news" in page
    assert 'name="url"' in page
    assert 'type="file"' in page


@pytest.mark.django_db(transaction=True)
def test_a_pasted_address_shows_progress_and_lands_on_the_results(admin_client, settings):
    with SampleSites(date(2026, 3, 21)) as sites:
        settings.FETCH_UNTHROTTLED = sites.hosts
        form = {"url": sites.homes["The Hedgerow Post"], "backfill_to": "2026-03-15"}
        progress = admin_client.post(reverse("sources:add"), form).url
        assert "No worker" in admin_client.get(progress).text
        work()
    assert admin_client.get(progress, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert admin_client.get(progress).url == reverse("overview:index")
    assert Outlet.objects.get().articles.count() == 4


@pytest.mark.django_db(transaction=True)
def test_an_address_that_fails_says_why_and_can_be_corrected(admin_client):
    progress = admin_client.post(reverse("sources:add"), {"url": "typo.example"}).url
    work()
    page = admin_client.get(progress).text
    assert 'class="notice error" dir="auto">https://typo.example' in page
    assert 'value="https://typo.example"' in page
    assert "Try again" in admin_client.get(reverse("sources:index")).text


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"url": "file:///etc/hosts"}, "Give a web address"),
        ({"url": "ledger.example", "backfill_to": "2999-01-01"}, "in the past"),
    ],
)
def test_a_bad_form_is_shown_again_and_starts_nothing(admin_client, form, message):
    assert message in admin_client.post(reverse("sources:add"), form).text
    assert not Job.objects.exists()


def test_waiting_work_can_be_stopped(admin_client):
    admin_client.post(reverse("sources:add"), {"url": "ledger.example"})
    stop = reverse("sources:stop", args=[Job.objects.get().pk])
    assert "Stopped" in admin_client.post(stop, follow=True).text


def test_an_upload_is_previewed_mapped_imported_and_then_forgotten(admin_client):
    factories.store(factories.article())
    page = upload(admin_client, GERMAN)
    assert "articles or comments" in admin_client.get(page).text
    assert "two ways" in admin_client.post(page, CHOICES | {"import": ""}).text
    preview = admin_client.post(page, CHOICES | {"date_order": "dmy"}).text
    assert "1 Feb 2026" in preview
    assert MARKUP not in preview
    assert not Job.objects.exists()

    progress = admin_client.post(page, CHOICES | {"date_order": "dmy", "import": ""}).url
    work()
    assert Comment.objects.get().text == MARKUP
    assert not UploadPiece.objects.exists()
    assert admin_client.get(progress).url == page
    assert "Row 3" in admin_client.get(page).text
    download = admin_client.get(page, {"download": "rejected-rows.csv"})
    assert b"names no article" in b"".join(download.streaming_content)


def test_an_import_that_keeps_nothing_can_be_tried_again_with_the_same_choices(admin_client):
    page = upload(admin_client, "Nummer,Beitrag\nzz,Verloren")
    choices = {"column_article": "column:Nummer", "column_text": "column:Beitrag"}
    admin_client.post(page, choices | {"import": ""})
    work()
    again = admin_client.get(page).text
    assert "No article with the id" in again
    assert 'value="column:Beitrag" selected' in again


def test_nothing_is_preset_for_rows_of_an_unknown_kind(admin_client):
    page = upload(admin_client, "Seite,Beitrag,Nutzer\nhttps://ledger.example/a1,Schade.,Bo")
    shown = admin_client.get(page).text
    assert '<option value="" selected>Choose…' in shown
    assert "Which column holds what" not in shown
    choices = {"column_url": "column:Seite", "column_text": "column:Beitrag", "import": ""}
    shown = admin_client.post(page, choices).text
    assert "articles or comments" in shown
    assert 'type="hidden" name="column_text" value="column:Beitrag"' in shown
    assert not Job.objects.exists()


def test_choices_outlast_a_reload_and_serve_the_next_file_with_the_same_columns(admin_client):
    stored = factories.store(factories.article())
    page = upload(admin_client, "Wer,Was\nBo,Schade.", "march.csv")
    choices = {"kind": "comments", "column_text": "column:Was", "article": stored.url}
    admin_client.post(page, choices)
    reloaded = admin_client.get(page).text
    assert 'value="column:Was" selected' in reloaded
    assert f'value="{stored.url}"' in reloaded
    admin_client.post(page, choices | {"import": ""})
    work()
    assert stored.comments.get().text == "Schade."

    alike = admin_client.get(upload(admin_client, "Wer,Was\nAl,Gut.")).text
    assert 'value="column:Was" selected' in alike
    assert "march.csv" in alike
    assert stored.url not in alike
    assert "march.csv" not in admin_client.get(upload(admin_client, "Wo,Was\nHier,Gut.")).text


def test_the_header_row_can_be_chosen(admin_client):
    page = upload(admin_client, "Bo,Schade.\nAl,Gut.")
    assert 'placeholder="1 (automatic)"' in admin_client.get(page).text
    shown = admin_client.post(page, {"kind": "comments", "header_row": "0"}).text
    assert "(column 2): Schade." in shown


def test_an_import_that_keeps_nothing_gives_the_main_cause_and_every_row(admin_client):
    page = upload(admin_client, "article,comment\nzz,\nzz,Lost\nyy,Lost too")
    admin_client.post(page, {"import": ""})
    work()
    assert "2 of the 3 rejected rows have one cause, as on row 3: No article" in (
        Job.objects.get(kind="import").error
    )
    listed = admin_client.get(page).text.partition("<h2>Rejected rows")[2]
    assert re.findall(r">(Row \d)<", listed) == ["Row 2", "Row 3", "Row 4"]
    download = admin_client.get(page, {"download": "rejected-rows.csv"})
    assert b'"row 4","No article' in b"".join(download.streaming_content)


def test_a_cause_that_quotes_a_nul_can_be_stored(admin_client):
    page = upload(admin_client, "article,comment,date\nzz,Lost,some\0day")
    admin_client.post(page, {"import": ""})
    work()
    assert "“someday”" in Upload.objects.get().failed_report["rejected"][0]["cause"]


def test_a_file_that_is_never_imported_is_deleted_after_a_day(admin_client):
    upload(admin_client, GERMAN, "old.csv")
    Upload.objects.update(uploaded_at=timezone.now() - timedelta(hours=25))
    upload(admin_client, GERMAN, "new.csv")
    forget_old_uploads()
    assert [piece.upload.name for piece in UploadPiece.objects.all()] == ["new.csv"]


def test_an_outlet_shows_its_failures_and_what_keeps_comments_from_being_read(admin_client):
    outlet = add_source("https://ledger.example", MARKUP)
    outlet.reports.create(new=3, finished_at=timezone.now() - timedelta(hours=2))
    outlet.reports.create(problem="The site did not answer.")
    outlet.pages.create(url="https://ledger.example/1", key="1", problem="A paywall.")
    outlet.pages.create(key="2", platforms="Coral", note="Coral cannot be read; ask for an export.")
    page = admin_client.get(reverse("sources:outlet", args=[outlet.pk])).text
    for words in "Last read 2", "did not answer", "A paywall.", "ask for an export":
        assert words in page
    assert MARKUP not in page


def test_failing_outlets_come_first_and_more_outlets_cost_no_more_queries(admin_client):
    def listed():
        with CaptureQueriesContext(connection) as queries:
            rows = admin_client.get(reverse("sources:index")).context["rows"]
        return [row.outlet.name for row in rows], len(queries)

    add_source("https://b.example").reports.create()
    _, few = listed()
    add_source("https://c.example").reports.create(problem="Gone.")
    factories.store(factories.article(), "a.example")
    assert listed() == (["c.example", "b.example", "a.example"], few)
