import sys

import pytest

from tests.dashboard.labelled import (
    downloaded,
    filled_form,
    general,
    labelled_article,
    parsed,
    texts,
)
from tests.factories import comment
from tests.models_core.themes.subjects import about
from tests.workers import run_pending
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.themes import ThemeExperiment, ThemeRun
from topicsite.analysis.themes.lab import run_model
from topicsite.corpus.storing.erasure import erase_commenter
from topicsite.jobs.models import Job

pytestmark = pytest.mark.django_db


def start(client, **changes):
    chosen = {"methods": ["auto", "lda"], "k_values": "3 2", "seed": 7, "sweeps": 50, "limit": 100}
    return client.post("/themes/lab/", chosen | changes)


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
    def assignments():
        address = start(admin_client, limit=20).url
        run_models()
        rows = downloaded(admin_client.get(f"{address}?download=assignments.json"))
        admin_client.post(address + "delete/")
        return [(row["id"], row["theme"]) for row in rows]

    first = assignments()
    assert len(first) == 5 * 20
    assert assignments() == first


def test_a_second_click_gives_the_same_experiment_and_no_more_jobs(admin_client, discussed):
    address = start(admin_client).url
    assert start(admin_client).url == address
    admin_client.post(address + "resume/")
    assert (ThemeRun.objects.count(), Job.objects.count()) == (5, 5)
    assert start(admin_client, seed=8).url != address
    correct(discussed.comments.get(source_id="ferry-0"), "irrelevant", None, None)
    assert start(admin_client).url != address


def test_outlets_and_dates_count_without_pressing_show(admin_client, discussed):
    comments = [(comment(str(n), text), general()) for n, text in enumerate(about("ferry", 11))]
    other = labelled_article(comments, "post.example")
    address, form = filled_form(admin_client, "/themes/lab/")
    assert {"from", "to", "seed"} <= form.keys()
    admin_client.post(address, form | {"outlet": other.outlet_id})
    assert ThemeExperiment.objects.get().comment_count == 11


def test_show_keeps_the_models_and_seed_and_runs_nothing(admin_client, discussed):
    shown = start(admin_client, show=1, to="2030-01-01", article=discussed.pk).url
    _, form = filled_form(admin_client, shown)
    kept = [form[name] for name in ("methods", "seed", "to", "article")]
    assert kept == [["auto", "lda"], ["7"], ["2030-01-01"], [str(discussed.pk)]]
    assert not ThemeExperiment.objects.exists()


@pytest.mark.parametrize(("prefix", "left"), [("ferry", 24), ("", 0)])
def test_an_experiment_counts_only_the_comments_that_it_can_list(
    admin_client, discussed, finished, prefix, left
):
    discussed.comments.filter(source_id__startswith=prefix).delete()
    page = parsed(admin_client.get(finished))
    assert texts(page, ".page-head .meta span")[0] == f"{left} comments"
    assert f"{36 - left} have since been deleted" in texts(page, ".notice.warning")[0]
    assert sum(int(size.split()[0]) for size in texts(page, ".lab-columns summary > b")) == 2 * left
    themes = downloaded(admin_client.get(finished + "?download=run-themes.json"))
    assert sum(theme["size"] for theme in themes) == 5 * left
    assert all(bool(theme["size"]) == bool(theme["examples"]) for theme in themes)


def test_erased_comments_leave_the_runs(admin_client, discussed, finished):
    erase_commenter(discussed.comments.get(source_id="ferry-0").author)
    rows = downloaded(admin_client.get(finished + "?download=assignments.json"))
    assert len(rows) == 5 * 35


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k_values": "ten"}, "whole numbers from 2 to 1000"),
        ({"methods": []}, "Choose at least one model"),
        ({"k_values": " ".join(map(str, range(2, 30)))}, "the most at a time is 30"),
        ({"methods": ["etm"]}, 'run pip install ".[neural]"'),
        ({"from": "2030-01-01"}, "this choice has 0"),
    ],
)
def test_what_cannot_be_run_is_refused(admin_client, discussed, monkeypatch, changes, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    page = parsed(start(admin_client, **changes))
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
    address = start(admin_client).url + "delete/"
    assert [admin_client.post(address).url for _ in range(2)] == ["/themes/lab/"] * 2
    assert not ThemeExperiment.objects.exists()
    assert not Job.objects.active().exists()


def test_readers_cannot_use_the_lab(client, django_user_model, discussed):
    client.force_login(django_user_model.objects.create_user("reader"))
    assert client.get("/themes/").status_code == 200
    assert client.get("/themes/lab/").status_code == 403
    assert start(client).status_code == 403


def test_a_choice_too_large_to_count_is_named_without_a_count(admin_client, discussed, monkeypatch):
    monkeypatch.setattr("topicsite.analysis.themes.comments.MOST_WATCHED", 0)
    assert texts(parsed(admin_client.get("/themes/lab/")), "#chosen") == [
        "Comments at all outlets."
    ]
