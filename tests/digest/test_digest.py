"""What the digest holds, on the overview, on its own page and from the command."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db.models import F

from tests.dashboard.labelled import parsed, texts
from tests.digest.news import HOSTILE, add_comment, ago, remarks, shortlist, thread
from topicsite.analysis.models.corrections import ShortlistMark
from topicsite.analysis.models.linking import ArticleAnalysis
from topicsite.analysis.models.searches import SavedSearch
from topicsite.corpus.models import Comment, ScrapeReport
from topicsite.digest.models import Visit

pytestmark = pytest.mark.django_db(transaction=True)


def printed(capsysbinary, *arguments):
    call_command("digest", *arguments)
    return capsysbinary.readouterr().out.decode()


def listed(client, address="/"):
    return texts(parsed(client.get(address)), ".digest-lists li > p:last-child")


def analysed(article):
    article.refresh_from_db()
    ArticleAnalysis.objects.filter(article=article).update(revision=article.revision)


def leave(hours):
    Visit.objects.update(time=F("time") - timedelta(hours=hours))


def test_a_thread_surges_against_its_own_outlets_usual_one(admin_client):
    for number in range(5):
        thread(f"big{number}", remarks(40, ago(days=9)), "big.example", published=ago(days=9))
        thread(f"small{number}", remarks(2, ago(days=9)), "small.example", published=ago(days=9))
    thread("usual", remarks(44, ago(hours=1)), "big.example")
    thread("slow", remarks(30, ago(hours=1)), "big.example")
    thread("unusual", remarks(12, ago(hours=1)), "small.example")
    thread("quiet", remarks(4, ago(hours=1)), "other.example")

    page = parsed(admin_client.get("/"))
    assert texts(page, "#digest") == ["Since yesterday"]
    assert texts(page, ".surging h4") == ["Story unusual", "Story usual"]
    assert texts(page, ".surging .meta b") == [
        "12 new comments, 6 times a usual thread",
        "44 new comments",
    ]


def test_shortlists_hold_each_new_comment_once_and_none_that_was_dismissed(admin_client):
    article = thread("a", [], published=ago(days=6))
    add_comment(article, "An old question?", ago(days=5), "question")
    shortlist(add_comment(article, "Is that sum not wrong?", ago(hours=1), "question"), "criticism")
    add_comment(article, "I worked on that ferry.", ago(hours=1), "experience")
    add_comment(article, "You fool.", ago(hours=1), "abuse")
    dismissed = add_comment(article, "Who cares?", ago(hours=1), "question")
    ShortlistMark.objects.create(
        article=article, comment_source_id=dismissed.source_id, kind="question", state="dismissed"
    )
    assert listed(admin_client) == ["Is that sum not wrong?", "I worked on that ferry."]
    assert "An old question?" in listed(admin_client, f"/digest/?since={ago(days=6):%F}")


def test_the_overview_starts_at_each_users_own_last_visit_and_a_reload_keeps_it(
    admin_client, client
):
    article = thread("a", remarks(1, ago(hours=9)))
    add_comment(article, "Seen already?", ago(hours=9), "question")
    analysed(article)
    assert listed(admin_client) == listed(admin_client) == ["Seen already?"]

    leave(hours=2)
    add_comment(article, "Written before the visit, scraped after it?", ago(hours=8), "question")
    add_comment(article, "From an archive?", ago(days=20), "question")
    for _ in range(2):
        assert texts(parsed(admin_client.get("/")), "#digest") == ["Since your last visit"]
        assert listed(admin_client) == ["Written before the visit, scraped after it?"]
    assert Visit.objects.count() == 2

    client.force_login(User.objects.create_user("second"))
    assert len(listed(client)) == 2
    leave(hours=24 * 30)
    assert texts(parsed(admin_client.get("/")), "#digest") == ["Since a week ago"]


def test_a_comment_that_was_not_yet_analysed_at_the_last_visit_is_new(admin_client):
    waiting = add_comment(thread("a", []), "Analysed after the visit?", ago(hours=9))
    thread("stored-later", remarks(1, ago(hours=9)))
    assert listed(admin_client) == []
    leave(hours=2)
    shortlist(waiting, "question")
    assert listed(admin_client) == ["Analysed after the visit?"]


def test_a_file_without_any_dates_is_no_news(capsysbinary):
    SavedSearch.objects.create(name="Ferries", queries=["ferry OR remark"], limits={})
    thread("a", remarks(6, None), published=None)
    assert "Nothing new since" in printed(capsysbinary)
    Comment.objects.update(source="wordpress")
    assert "6 new comments" in printed(capsysbinary)


def test_a_hit_is_quoted_though_it_is_far_down_a_shortlist(capsysbinary):
    article = thread("a", [])
    for text in [*(f"Question {number}?" for number in range(5)), "And the otters?"]:
        add_comment(article, text, ago(hours=1), "question")
    SavedSearch.objects.create(name="Wildlife", queries=["otters OR question"], limits={})
    text = printed(capsysbinary)
    assert text.count("And the otters?") == text.count("Question 0?") == 1


def test_dates_are_read_as_people_type_them(capsysbinary):
    day = ago(days=3)
    for since in (f"{day:%d %B %Y}", f"{day:%d.%m.%Y}", f"{day:%A}", "3 days ago", "3d"):
        assert f"{day.day} {day:%B %Y}, 00:00" in printed(capsysbinary, "--since", since)


def test_the_digest_keeps_to_the_outlets_that_are_chosen(admin_client):
    ours, theirs = thread("a", []), thread("b", [], "other.example")
    add_comment(ours, "Ours?", None, "question")
    add_comment(theirs, "Theirs?", None, "question")
    assert listed(admin_client, f"/?outlet={ours.outlet_id}") == ["Ours?"]


def test_the_command_prints_markdown_with_links_only_to_the_site(capsysbinary, settings):
    article = thread("a", remarks(6, ago(hours=1)), title="A *bold* [title]")
    comment = add_comment(article, HOSTILE, ago(hours=1), "criticism")
    ScrapeReport.objects.create(outlet=article.outlet, problem="It asks for a robot check.")
    assert "](" not in printed(capsysbinary)

    settings.SITE_URL = "https://desk.example"
    text = printed(capsysbinary)
    assert [line for line in text.splitlines() if line.startswith("## ")] == [
        "## Surging threads",
        "## Criticism and possible errors",
        "## Sources that need attention",
    ]
    assert f"(https://desk.example/articles/{article.pk}/?comment={comment.pk})" in text
    assert "7 new comments" in text and "robot check" in text and "everyone" in text
    assert text.count("](") == text.count("](https://desk.example/")
    assert "@" not in text and "<" not in text and "spam.example" not in text and ".ws" not in text


def test_an_old_archive_is_no_news_but_can_be_asked_for(admin_client, capsysbinary):
    thread("a", remarks(6, ago(days=400)), published=ago(days=400))
    call_command("digest")
    output = capsysbinary.readouterr()
    assert b"Nothing new since" in output.out
    assert f"--since {ago(days=400):%F}".encode() in output.err
    assert "6 new comments" in printed(capsysbinary, "--since", f"{ago(days=400):%F}")
    assert parsed(admin_client.get("/digest/")).cssselect(f"a[href$='since={ago(days=400):%F}']")


@pytest.mark.parametrize("since", ["01/02/2026", "2999-01-01", "0001-01-01"])
def test_a_date_that_cannot_be_meant_is_refused(since):
    with pytest.raises(CommandError, match=since):
        call_command("digest", "--since", since)


def test_the_page_refuses_more_comments_than_it_can_read_in_time(admin_client, monkeypatch):
    thread("a", remarks(6, ago(hours=1)))
    monkeypatch.setattr("topicsite.dashboard.digest.MOST_COMMENTS", 5)
    assert admin_client.get("/digest/?since=2020-01-01").status_code == 400


def test_a_busy_overview_does_not_wait_for_its_digest(admin_client, monkeypatch):
    add_comment(thread("a", remarks(6, ago(hours=1))), "Why?", ago(hours=1), "question")
    monkeypatch.setattr("topicsite.dashboard.digest.MOST_COMMENTS_INLINE", 5)
    assert listed(admin_client) == []
    [part] = parsed(admin_client.get("/")).cssselect("[hx-get*='part=digest']")
    assert listed(admin_client, "/" + part.get("hx-get")) == ["Why?"]


def test_one_thread_does_not_fill_a_shortlist(admin_client):
    loud, other = thread("a", []), thread("b", [])
    for number in range(4):
        add_comment(loud, f"Question {number}?", ago(hours=1), "question")
    add_comment(other, "Elsewhere?", ago(hours=1), "question")
    assert listed(admin_client) == ["Question 0?", "Elsewhere?", "Question 1?"]
    assert len(listed(admin_client, "/digest/")) == 5


def test_a_saved_search_gives_its_new_hits_within_its_own_outlets(admin_client, capsysbinary):
    old = thread("old", [], title="Otters are back", published=ago(days=9))
    thread("new", [], title="Otters breed")
    thread("foreign", [], "other.example", title="Otters elsewhere")
    add_comment(old, "I saw otters last week.", ago(days=8))
    add_comment(old, "Today I saw two otters by the weir.", ago(hours=1))
    add_comment(old, "Only ducks here.", ago(hours=1))
    limits = {"outlets": [old.outlet_id]}
    SavedSearch.objects.create(name="Wildlife", queries=["otter*", "badger"], limits=limits)

    page = parsed(admin_client.get("/"))
    assert texts(page, ".hits .meta b") == ["1 new article and 1 new comment"]
    assert texts(page, ".hits li a") == ["Otters breed", "Today I saw two otters by the weir."]
    assert texts(page, ".hits mark") == ["otters"]
    assert admin_client.get(page.cssselect(".hits h3 a")[0].get("href")).status_code == 200
    assert "1 new article and 1 new comment" in printed(capsysbinary)
