import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.urls import reverse

from tests import factories
from tests.workers import run_pending
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.llm import ReadingRule
from topicsite.corpus.admin import CommentAdmin
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.corpus.models.scrapes import ScrapePlan
from topicsite.jobs import leases
from topicsite.jobs.models import Job
from topicsite.jobs.queue import enqueue
from topicsite.jobs.runner import run_here, run_job
from topicsite.support.progress import silent


@pytest.fixture
def thread():
    return [
        factories.comment("c1", author="Jane Doe"),
        factories.comment("c2", "Jane is right.", author="Jane Doe"),
        factories.comment("c3", "Jane Doe forgets the night crossing.", author="Sam", parent="c1"),
    ]


@pytest.fixture
def article(transactional_db, thread):
    return factories.store(factories.article(comments=thread))


@pytest.fixture
def editor(client, article):
    """A signed-in client with the staff role, and none of Django's permissions."""
    client.force_login(User.objects.create_user("editor", is_staff=True))
    return client


def act(editor, on, action, pk, **more):
    fields = {"action": action, "_selected_action": pk, **more}
    return editor.post(f"/admin/{on}/", fields, follow=True)


def test_pressing_rescrape_twice_makes_one_job_for_all_one_outlet_or_one_article(editor, article):
    for _ in range(2):
        editor.post("/admin/corpus/outlet/rescrape-all/")
        act(editor, "corpus/outlet", "rescrape", article.outlet_id)
        page = act(editor, "corpus/article", "rescrape", article.pk)
    assert list(Job.objects.order_by("pk").values_list("title", flat=True)) == [
        "Scrape all outlets",
        "Scrape ledger.example",
        "Scrape “Ferry to lose its Sunday service”",
    ]
    assert "Waiting" in page.text
    assert "No worker is running" in page.text


def test_an_analysis_without_its_encoder_says_that_results_wait(editor, settings, tmp_path):
    settings.ENCODER = str(tmp_path)
    job = enqueue("analyze")
    run_job(job.pk)
    page = editor.get(f"/admin/jobs/job/{job.pk}/change/").text
    assert "<strong>Partly done</strong>" in page and "encoder is missing: threads and" in page
    [message] = editor.get(f"/sources/jobs/{job.pk}/", follow=True).context["messages"]
    assert (message.level_tag, "encoder is missing" in message.message) == ("warning", True)

    settings.ENCODER = "none"
    assert run_here("analyze", silent) == "articles analysed: 0"


def test_a_jobs_page_shows_its_progress_until_it_is_cancelled(editor):
    job = leases.claim(enqueue("analyze").pk)
    leases.renew(job, stage="Finding topics", done=1500, total=2000)
    for path in ("", f"{job.pk}/change/", f"{job.pk}/progress/"):
        page = editor.get(f"/admin/jobs/job/{path}").text
        assert "1,500 of 2,000" in page
        assert "hx-get" in page

    page = act(editor, "jobs/job", "cancel", job.pk).text
    assert "Cancelled by editor." in page
    assert "hx-get" not in page
    act(editor, "jobs/job", "run_again", job.pk)
    assert Job.objects.ready().get().kind == "analyze"


def test_records_cannot_be_edited_but_an_outlets_name_and_schedule_can(editor, article):
    assert editor.post(f"/admin/corpus/article/{article.pk}/change/", {}).status_code == 403
    ScrapePlan.objects.create(outlet=article.outlet)
    fields = {"plan-TOTAL_FORMS": 1, "plan-INITIAL_FORMS": 1, "plan-0-outlet": article.outlet_id}
    fields |= {"plan-0-interval_minutes": 15, "name": "renamed"}
    editor.post(f"/admin/corpus/outlet/{article.outlet_id}/change/", fields)
    outlet = Outlet.objects.get()
    assert (outlet.name, outlet.plan.interval_minutes) == ("renamed", 15)


@pytest.mark.parametrize(
    ("model", "action", "comments_left"),
    [
        (Outlet, "delete_for_good", 0),
        (Article, "delete_for_good", 0),
        (Comment, "delete_for_good", 2),
        (Comment, "erase_commenters", 1),
    ],
)
def test_deleting_asks_first(editor, model, action, comments_left):
    on, pk = f"corpus/{model._meta.model_name}", model.objects.earliest("pk").pk
    assert "cannot be undone" in act(editor, on, action, pk).text
    assert not Job.objects.exists()

    act(editor, on, action, pk, confirmed="yes")
    run_job(Job.objects.get().pk)
    assert Comment.objects.count() == comments_left


def test_deleting_asks_again_if_more_is_chosen_than_was_shown(editor, thread):
    everything = ("corpus/comment", "delete_for_good", 0)
    shown = act(editor, *everything, select_across=1).context["warning"]
    factories.store(factories.article("a2", thread))
    page = act(editor, *everything, select_across=1, confirmed="yes", shown=shown)
    assert "Comments chosen: 6" in page.text
    assert not Job.objects.exists()


@pytest.mark.parametrize(("typed", "found"), [("Jane Doe", {"c1", "c2"}), ("crossing", {"c3"})])
def test_comments_are_found_by_their_authors_name_or_else_their_words(editor, typed, found):
    listed = editor.get("/admin/corpus/comment/", {"q": typed}).context["cl"].result_list
    assert {comment.source_id for comment in listed} == found


def test_markup_in_a_name_stays_text(editor):
    markup = "<img src=x>{0}"
    article = factories.store(factories.article(title=markup), outlet=markup)
    pages = [
        act(editor, "corpus/outlet", "rescrape", article.outlet_id),
        act(editor, "corpus/outlet", "delete_for_good", article.outlet_id),
        *(editor.get(f"/admin/{on}/") for on in ("corpus/outlet", "corpus/article", "jobs/job")),
    ]
    for page in pages:
        assert "&lt;img src=x&gt;{0}" in page.text
        assert markup not in page.text


def test_staff_see_what_changed_in_an_article_and_go_back(editor, article):
    factories.store(factories.article(text=factories.FERRY.replace("Tuesday", "<b>Friday</b>")))
    version = article.versions.get()
    listing = f"/admin/corpus/articleversion/?article={article.pk}"
    assert listing in editor.get(reverse("reader:article", args=[article.pk])).text
    assert "Replaced by a later text" in editor.get(listing).text
    page = editor.get(f"/admin/corpus/articleversion/{version.pk}/change/").text
    assert "on Tuesday.</ins>" in page
    assert "on &lt;b&gt;Friday&lt;/b&gt;.</del>" in page
    for said in ("on show now", "on show already"):
        assert said in act(editor, "corpus/articleversion", "restore", version.pk).text
        assert Article.objects.get().text == factories.FERRY


def test_merging_asks_which_outlet_stays_and_keeps_corrections(editor, article, thread):
    copy = factories.store(factories.article(comments=thread), "Copy")
    correct(copy.comments.get(source_id="c2"), "specific", copy.sentences.last(), None)
    ReadingRule.objects.create(outlet=copy.outlet, fewest_comments=50)
    both = [article.outlet_id, copy.outlet_id]
    assert "cannot be undone" in act(editor, "corpus/outlet", "merge", both).text
    act(editor, "corpus/outlet", "merge", both, into=article.outlet_id)
    run_pending()
    assert (Outlet.objects.get(), Comment.objects.count()) == (article.outlet, 3)
    assert ReadingRule.objects.get().outlet == article.outlet
    assert Comment.objects.get(source_id="c2").links.get().sentence == article.sentences.last()


def test_a_token_is_never_shown_and_follows_no_change_of_address(editor, article):
    ScrapePlan.objects.create(outlet=article.outlet)
    url = f"/admin/corpus/outlet/{article.outlet_id}/change/"

    def save(**plan):
        plan = {"outlet": article.outlet_id, "interval_minutes": 15} | plan
        fields = {"plan-TOTAL_FORMS": 1, "plan-INITIAL_FORMS": 1, "name": article.outlet.name}
        answer = editor.post(url, fields | {f"plan-0-{k}": v for k, v in plan.items()}, follow=True)
        assert "s3cret" not in answer.text + editor.get(url).text + str(LogEntry.objects.values())
        return answer.text

    def saved():
        return ScrapePlan.objects.values_list("coral_url", "coral_token", "openweb_token").get()

    own = "https://coral.test"
    assert "needs its address" in save(coral_token="s3cret")
    assert "Use https" in save(coral_url="http://coral.test", coral_token="s3cret")
    assert "without spaces" in save(coral_url=own, coral_token="Bearer s3cret")
    save(coral_url=own, coral_token="s3cret", openweb_token="s3cret-2")
    save(coral_url=own, interval_minutes=30)
    assert "Enter the token again" in save(coral_url="https://other.test")
    assert saved() == (own, "s3cret", "s3cret-2")
    save(forget_tokens="on")
    assert saved() == ("", "", "")


def test_an_outlets_comments_are_counted_and_paged(editor, article, monkeypatch):
    monkeypatch.setattr(CommentAdmin, "list_per_page", 2)
    factories.store(factories.article(comments=[factories.comment("c9")]), "post.example")
    address = reverse("admin:corpus_comment_changelist")
    for query, count, last in [("", 4, ["c2", "c1"]), (f"outlet={article.outlet_id}", 3, ["c1"])]:
        listed = editor.get(f"{address}?{query}&p=2").context["cl"]
        assert (listed.result_count, [each.source_id for each in listed.result_list]) == (
            count,
            last,
        )
    assert editor.get(f"{address}?outlet=ledger").url.endswith("?e=1")
