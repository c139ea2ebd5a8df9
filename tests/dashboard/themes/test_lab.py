import sys

import pytest

from tests.dashboard.judged import downloaded, parsed, texts
from topicsite.analysis.models.themes import ThemeExperiment, ThemeRun
from topicsite.analysis.themes.lab import run_model
from topicsite.corpus.storing.comments import erase_commenter
from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_pending

pytestmark = pytest.mark.django_db


def start(client, query="", **changes):
    chosen = {"methods": ["auto", "lda"], "k_values": "3 2", "seed": 7, "sweeps": 50, "limit": 100}
    return client.post(f"/themes/lab/?{query}", chosen | changes)


def run_models():
    for run in ThemeRun.objects.all():
        run_model(run.pk)


@pytest.fixture
def finished(admin_client, discussed):
    address = start(admin_client).url
    run_models()
    return address


def test_each_model_and_k_is_a_job_and_the_page_shows_them_waiting(admin_client, discussed):
    page = parsed(admin_client.get(start(admin_client).url))
    assert Job.objects.filter(kind="theme_run").count() == 5
    assert texts(page, ".lab-runs .badge") == ["Waiting"] * 5


def test_runs_stand_side_by_side_with_words_and_examples(admin_client, finished):
    page = parsed(admin_client.get(finished))
    assert texts(page, ".lab-columns h3") == ["Automatic K 2", "LDA K 2"]
    assert len(page.cssselect(".lab-columns .quoted")) == 12
    run = ThemeExperiment.objects.get().runs.get(method="lda", k=3)
    page = parsed(admin_client.get(finished, {"run": run.pk}))
    assert texts(page, ".lab-columns h3") == ["LDA K 3"]


def test_the_export_holds_measures_settings_and_seed(admin_client, finished):
    run = downloaded(admin_client.get(finished + "?download=runs.json"))[-1]
    settings = {name: run[name] for name in ("method", "k", "seed", "sweeps", "comments")}
    assert settings == {"method": "lda", "k": 3, "seed": 7, "sweeps": 50, "comments": 36}
    assert run["uniqueness"] > 0.5
    assert len(downloaded(admin_client.get(finished + "?download=run-themes.csv"))) == 13


def test_the_same_settings_give_the_same_assignments(admin_client, discussed):
    addresses = [start(admin_client, limit=20).url for _ in range(2)]
    run_models()
    first, second = (
        [(row["id"], row["theme"]) for row in downloaded(admin_client.get(download))]
        for download in (f"{address}?download=assignments.json" for address in addresses)
    )
    assert len(first) == 5 * 20
    assert first == second


def test_erased_comments_leave_the_runs(admin_client, discussed, finished):
    erase_commenter(discussed.comments.get(source_id="ferry-0").author)
    rows = downloaded(admin_client.get(finished + "?download=assignments.json"))
    assert len(rows) == 5 * 35


@pytest.mark.parametrize(
    ("query", "changes", "message"),
    [
        ("", {"k_values": "ten"}, "whole numbers from 2 to 1000"),
        ("", {"methods": []}, "Choose at least one model"),
        ("", {"k_values": " ".join(map(str, range(2, 30)))}, "the most at a time is 30"),
        ("", {"methods": ["etm"]}, 'run pip install ".[neural]"'),
        ("from=2030-01-01", {}, "this choice has 0"),
    ],
)
def test_what_cannot_be_run_is_refused(
    admin_client, discussed, monkeypatch, query, changes, message
):
    monkeypatch.setitem(sys.modules, "torch", None)
    page = parsed(start(admin_client, query, **changes))
    assert message in " ".join(texts(page, ".errorlist, .notice.error"))
    assert not ThemeExperiment.objects.exists()


# A job's lease is renewed from another connection, which sees only what is committed.
@pytest.mark.django_db(transaction=True)
def test_the_jobs_finish_the_runs(admin_client, discussed):
    start(admin_client, k_values="3")
    run_pending()
    assert [len(run.themes) for run in ThemeRun.objects.all()] == [3, 3, 3]


@pytest.mark.django_db(transaction=True)
def test_a_failed_run_says_why_and_can_be_asked_for_again(admin_client, discussed):
    address = start(admin_client, methods=["lda"], k_values="2").url
    discussed.comments.all().delete()
    run_pending()
    assert "too few words" in texts(parsed(admin_client.get(address)), ".lab-runs td")[-1]
    admin_client.post(address + "resume/")
    assert Job.objects.active().count() == 1


def test_deleting_an_experiment_cancels_its_jobs(admin_client, discussed):
    admin_client.post(start(admin_client).url + "delete/")
    assert not ThemeExperiment.objects.exists()
    assert not Job.objects.active().exists()


def test_readers_cannot_use_the_lab(client, django_user_model, discussed):
    client.force_login(django_user_model.objects.create_user("reader"))
    assert client.get("/themes/").status_code == 200
    assert client.get("/themes/lab/").status_code == 403
    assert start(client).status_code == 403
