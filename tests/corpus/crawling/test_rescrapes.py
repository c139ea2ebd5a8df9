from datetime import timedelta
from itertools import count

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from scraping import records
from tests.loopback import Answer, redirect
from tests.sample_pages import article_page, as_html, days_ago, page, paragraphs, wordpress_comment
from topicsite.corpus.crawling.schedule import outlets_due
from topicsite.corpus.crawling.scrapes import (
    fetch_missing_texts,
    scrape_article,
    scrape_outlet,
    scrape_url,
)
from topicsite.corpus.crawling.sources import add_source, scrape_status
from topicsite.corpus.identity.outlets import outlet_named
from topicsite.corpus.models import Article, Comment, Outlet, ScrapePlan, TrackedPage
from topicsite.corpus.storing.articles import store_articles
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db


def test_a_rescrape_adds_edits_and_removes_comments_although_the_feed_is_unchanged(paper):
    comments = paper.publish("ferry", comments=3)
    outlet = scrape_url(paper.url).outlet
    comments[1:] = [wordpress_comment(2, "Edited"), wordpress_comment(4, "Added")]
    report = scrape_outlet(outlet)
    assert (report.new_comments, report.changed_comments, report.removed_comments) == (1, 1, 1)
    assert dict(Comment.objects.values_list("source_id", "text")) == {
        "1": "Remark number 1.",
        "2": "Edited",
        "4": "Added",
    }
    assert paper.site.asked("/feed")[-1].headers["If-None-Match"]


def test_an_edited_article_keeps_the_sentences_that_survive(paper):
    paper.publish("ferry")
    scrape_url(paper.url)
    article = Article.objects.get()
    before = set(article.sentences.values_list("pk", flat=True))
    paper.site["/ferry"] = article_page(
        "Fares", body=as_html(["Updated at noon today.", *paragraphs("ferry")])
    )
    assert scrape_article(article).changed == 1
    assert Article.objects.get().title == "Fares"
    assert before < set(article.sentences.values_list("pk", flat=True))


def test_revisits_slow_with_age_and_then_end(paper):
    for age in (0, 2, 20, 40):
        paper.publish(f"aged-{age}", age=age)
    scrape_url(paper.url)
    pages = TrackedPage.objects.order_by("-dated")
    waits = [
        page.due_at and round((page.due_at - page.visited_at) / timedelta(hours=1), 2)
        for page in pages
    ]
    assert waits == [0.25, 12, 120, None]


def test_a_scheduled_scrape_visits_only_what_is_new_due_or_listed_as_edited(paper):
    for name in ("quiet", "due", "edited"):
        paper.publish(name)
    outlet = scrape_url(paper.url).outlet
    TrackedPage.objects.update(visited_at=F("visited_at") - timedelta(hours=1))
    TrackedPage.objects.filter(url__endswith="due").update(due_at=timezone.now())
    paper.items[2]["atom:updated"] = days_ago(0).isoformat()
    paper.publish("new")
    scrape_outlet(outlet, scheduled=True)
    visits = {name: len(paper.site.asked(f"/{name}")) for name in ("quiet", "due", "edited", "new")}
    assert visits == {"quiet": 1, "due": 2, "edited": 2, "new": 1}


def test_an_outlet_is_due_after_its_own_interval(paper):
    outlet, now = scrape_url(paper.url).outlet, timezone.now()
    outlet_named("from a file")
    assert list(outlets_due(now + timedelta(minutes=59))) == []
    assert list(outlets_due(now + timedelta(minutes=61))) == [outlet]
    ScrapePlan.objects.update(interval_minutes=0)
    assert list(outlets_due(now + timedelta(days=9))) == []


def test_an_article_deleted_by_hand_comes_back_only_when_pasted(paper):
    paper.publish("ferry")
    outlet = scrape_url(paper.url).outlet
    Article.objects.all().delete()
    assert scrape_outlet(outlet).new == 0
    assert scrape_url(paper.url + "ferry").new == 1


def test_articles_that_came_with_only_an_address_get_their_text(paper):
    paper.publish("ferry")
    thread = records.Thread((records.Comment("f1", "From the file"),))
    bare = [
        records.Article(id=name, url=paper.url + name, threads=(thread,))
        for name in ("ferry", "gone")
    ]
    store_articles(outlet_named("Gazette"), bare)
    fetch_missing_texts()
    assert fetch_missing_texts() == []
    assert Article.objects.get(source_id="ferry").text == "\n\n".join(paragraphs("ferry"))
    assert (Article.objects.count(), Comment.objects.count()) == (2, 2)
    with pytest.raises(UserError, match="404"):
        scrape_article(Article.objects.get(source_id="gone"))


def test_an_outlets_selectors_apply_and_a_bad_one_is_refused(paper):
    paper.publish("ferry")
    paper.site["/ferry"] = article_page(after='<div class="comments"><p class="say">Dear</p></div>')
    plan = scrape_url(paper.url).outlet.plan
    plan.comment_selector = "p..say"
    with pytest.raises(ValidationError, match="CSS selector"):
        plan.full_clean()
    ScrapePlan.objects.update(comment_selector="p.say")
    assert scrape_outlet(plan.outlet).new_comments == 1


def test_the_status_names_platforms_that_cannot_be_read(paper, django_assert_max_num_queries):
    for name in ("ferry", "pier"):
        paper.publish(name)
        paper.site[f"/{name}"] = article_page(name, after='<div id="coral_thread"></div>')
    outlet = scrape_url(paper.url).outlet
    with django_assert_max_num_queries(9):
        status = scrape_status(outlet)
    assert (status.platforms, status.notes[0][1]) == ([("Coral", 2)], 2)
    assert status.next_scrape == status.last_success + timedelta(hours=1)


@pytest.mark.django_db(transaction=True)
def test_deleting_an_outlet_at_any_step_of_its_scrape_ends_it_quietly(paper):
    paper.publish("ferry", comments=1)

    def is_cut_short_at(step):
        steps = count(1)

        def delete(*progress):
            if next(steps) == step:
                Outlet.objects.all().delete()

        assert scrape_outlet(add_source(paper.url), delete).problem == ""
        return not Outlet.objects.exists()

    assert next(step for step in count(1) if not is_cut_short_at(step)) > 5


def test_an_article_that_moves_takes_its_new_address_and_keeps_its_comments(paper, tmp_path):
    paper.publish("ferry", comments=2)
    outlet = scrape_url(paper.url).outlet
    paper.site["/2026/ferry"] = paper.site.routes["/ferry"]
    for old_address in (redirect("/2026/ferry", 301), Answer(status=404)):
        paper.site["/ferry"] = old_address
        assert scrape_outlet(outlet).failed == 0
        article = Article.objects.get()
        assert (article.url, article.comments.count()) == (paper.url + "2026/ferry", 2)

    store_articles(outlet, [records.Article(url=paper.url + "ferry", text=article.text)])
    assert Article.objects.get().url == paper.url + "2026/ferry"

    rows = tmp_path / "comments.csv"
    rows.write_text(f"article_url,author,comment\n{paper.url}ferry/?utm_source=x,Ada,Too dear.\n")
    call_command("import", rows)
    assert Article.objects.get().comments.count() == 3


@pytest.mark.parametrize(("remark", "expected"), [("Too dear.", [1]), ("Too slow.", [1, 1])])
def test_a_copy_at_a_new_address_is_the_same_article_unless_it_has_its_own_comments(
    paper, remark, expected
):
    comments = paper.publish("ferry")
    comments.append(wordpress_comment(1, "Too dear."))
    outlet = scrape_url(paper.url).outlet
    paper.site["/2026/ferry"] = paper.site.routes["/ferry"]
    paper.site["/ferry"] = Answer(status=404)
    paper.items[0] |= {"link": paper.url + "2026/ferry", "guid": "new"}
    comments[:] = [wordpress_comment(1, remark)]
    scrape_outlet(outlet)
    articles = Article.objects.order_by("pk")
    assert [article.comments.count() for article in articles] == expected
    assert articles.last().url == paper.url + "2026/ferry"


def test_an_article_behind_a_meta_refresh_is_stored_at_the_address_that_it_names(paper):
    paper.publish("ferry")
    paper.items[0]["link"] = paper.url + "go/1"
    paper.site["/go/1"] = page("Continue", '<meta http-equiv="refresh" content="0; url=/ferry">')
    scrape_outlet(scrape_url(paper.url).outlet)
    assert Article.objects.get().url == paper.url + "ferry"


def test_a_page_that_fails_later_cuts_nothing_from_an_article_of_two_pages(paper):
    paper.publish("ferry")
    paper.site["/ferry"] = article_page("ferry", after='<a rel="next" href="/ferry/2">Next</a>')
    paper.site["/ferry/2"] = article_page("the slipway")
    outlet = scrape_url(paper.url + "ferry").outlet
    whole = outlet.articles.get().text
    assert whole.split("\n\n") == [*paragraphs("ferry"), *paragraphs("the slipway")]
    paper.site["/ferry/2"] = Answer(status=404)
    scrape_outlet(outlet)
    assert outlet.articles.get().text == whole
