import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from models_core.themes import anchored
from tests.dashboard.labelled import downloaded, general, labelled_article, parsed, texts
from tests.factories import comment
from tests.models_core.themes.subjects import about, mixed
from topicsite.analysis.encoding import pack
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.linking import CommentVector
from topicsite.analysis.models.results import StoredResult
from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.models.topics import ArticleTopic, Topic
from topicsite.analysis.results import forget_results
from topicsite.analysis.scope import Scope
from topicsite.analysis.themes.comments import choose_comments
from topicsite.analysis.themes.fit import comment_themes
from topicsite.corpus.storing.erasure import erase_commenter
from topicsite.maintenance.backups import back_up, restore


def panel(client, **query):
    return parsed(client.get("/themes/panel/", query))


def sizes(page):
    return texts(page, ".theme-size b")


def found(article):
    (result := comment_themes(Scope(article=article.pk))).refresh()
    return result.current()


def stored_text():
    stored = StoredResult.objects.values_list("value", "memory").get()
    return "".join(zlib.decompress(part).decode() for part in stored if part)


def source_ids(article, theme):
    return set(
        article.comments.filter(pk__in=theme.comment_ids).values_list("source_id", flat=True)
    )


def test_an_articles_on_topic_comments_fall_into_labelled_themes(admin_client, discussed):
    page = panel(admin_client, article=discussed.pk)
    assert sizes(page) == ["12", "12", "12"]
    assert "3 themes in 36 on-topic comments." in texts(page, "p")
    assert "asino" not in page.text_content()
    assert discussed.title not in page.text_content()
    for theme in found(discussed).themes:
        assert len({name.split("-")[0] for name in source_ids(discussed, theme)}) == 1


def test_stored_vectors_decide_where_there_are_some(discussed):
    rows = list(discussed.comments.exclude(source_id__startswith="spam").order_by("pk"))
    random = np.random.default_rng(0)
    sides = [np.eye(16)[row.pk % 2] + random.normal(0, 0.02, 16) for row in rows]
    CommentVector.objects.bulk_create(
        CommentVector(comment=row, data=pack(side)) for row, side in zip(rows, sides, strict=True)
    )
    themes = found(discussed)
    assert themes.by_meaning
    assert {len({pk % 2 for pk in theme.comment_ids}) for theme in themes.themes} == {1}


def test_a_story_topic_outlet_or_date_range_selects_its_own_comments(admin_client, discussed):
    comments = [(comment(str(n), text), general()) for n, text in enumerate(about("ferry", 4))]
    other = labelled_article(comments, "post.example", published=datetime(2026, 5, 1, tzinfo=UTC))
    story, topic = Story.objects.create(title="Ferry"), Topic.objects.create(name="Boats")
    StoryArticle.objects.create(article=other, story=story)
    ArticleTopic.objects.create(article=discussed, topic=topic, share=1)

    def read(**query):
        return admin_client.get("/themes/panel/", query).context["found"].read_count

    assert [read(), read(story=story.pk), read(topic=topic.pk)] == [40, 4, 36]
    assert [read(outlet=other.outlet_id), read(to="2026-04-01")] == [4, 36]


def test_a_theme_opens_to_all_of_its_comments_and_downloads_them(admin_client, discussed):
    address = panel(admin_client).cssselect(".theme-comments > p > a")[0].get("href")
    shown = texts(parsed(admin_client.get(address)), ".comment-text")
    rows = downloaded(admin_client.get(address + "&download=comments.json"))
    assert len(shown) == 12
    assert sorted(row["text"] for row in rows) == sorted(shown)
    assert admin_client.get("/themes/theme/unknown/").status_code == 404


def test_the_download_holds_the_themes_that_are_shown(admin_client, discussed):
    rows = downloaded(admin_client.get("/themes/panel/?download=themes.csv"))
    labels = [row["label"] for row in rows if row["kind"] == "theme"]
    assert labels == texts(panel(admin_client), ".theme-label")


def test_what_readers_raise_leaves_out_what_the_article_says(discussed):
    raised = {theme.label for theme in found(discussed).raised}
    assert raised
    assert not raised & {"ferry", "harbour", "timetable", "hospital"}


def test_themes_are_the_same_when_found_again_from_nothing(discussed):
    before = found(discussed)
    StoredResult.objects.all().delete()
    assert comment_themes(Scope(article=discussed.pk)).latest() == (None, False)
    assert found(discussed) == before


def test_a_second_visit_reads_only_the_comments_that_it_shows(admin_client, discussed):
    panel(admin_client)
    with CaptureQueriesContext(connection) as made:
        panel(admin_client)
    assert sum("corpus_comment" in query["sql"] for query in made) == 1


def test_a_correction_refreshes_the_themes_and_they_keep_their_addresses(discussed):
    keys = {theme.key for theme in found(discussed).themes}
    correct(discussed.comments.get(source_id="ferry-0"), "irrelevant", None, None)
    after = found(discussed).themes
    assert [theme.size for theme in after] == [12, 12, 11]
    assert {theme.key for theme in after} == keys


def test_a_correction_takes_out_its_comment_and_changes_nothing_else(discussed):
    before = found(discussed)
    dismissed = discussed.comments.filter(source_id__startswith="ferry").order_by("pk")[:10]
    for each in dismissed:
        correct(each, "irrelevant", None, None)
    assert found(discussed).themes == before.without({each.pk for each in dismissed}).themes


@pytest.mark.parametrize(("removed", "kept"), [(1, 3), (6, 2)])
def test_a_theme_outlasts_a_small_change_but_not_a_large_one(discussed, monkeypatch, removed, kept):
    found(discussed)
    # As if each change tipped a close call.
    monkeypatch.setattr(anchored, "MOST_THEMES", 2)
    for number in range(removed):
        erase_commenter(discussed.comments.get(source_id=f"ferry-{number}").author)
    assert len(found(discussed).themes) == kept


def test_themes_of_a_sample_follow_an_archive_that_grows(discussed, monkeypatch):
    monkeypatch.setattr("topicsite.analysis.themes.fit.MOST_COMMENTS", 36)
    (result := comment_themes(Scope())).refresh()
    more = [(comment(str(n), text), general()) for n, text in enumerate(mixed(100)[0])]
    later = labelled_article(more, "post.example")
    result.refresh()
    shown = [pk for theme in result.current().themes for pk in theme.comment_ids]
    assert later.comments.filter(pk__in=shown).count() > len(shown) / 2


def test_a_quotation_is_one_sentence_and_goes_with_its_comment(admin_client, discussed):
    quoted = discussed.comments.get(pk=found(discussed).themes[0].quotation[0])
    sentence = texts(panel(admin_client, article=discussed.pk), ".theme-sample")[0]
    assert sentence in quoted.text
    assert sentence != quoted.text
    correct(quoted, "irrelevant", None, None)
    samples = texts(panel(admin_client, article=discussed.pk), ".theme-sample")
    assert len(samples) == 3
    assert sentence not in samples


def test_a_scope_too_large_to_watch_is_not_counted_and_still_sees_changes(
    admin_client, discussed, monkeypatch
):
    monkeypatch.setattr("topicsite.analysis.themes.comments.MOST_WATCHED", 0)
    assert sizes(panel(admin_client)) == ["12", "12", "12"]
    with CaptureQueriesContext(connection) as made:
        panel(admin_client)
    assert not any("articleanalysis" in query["sql"] for query in made)

    correct(discussed.comments.get(source_id="ferry-0"), "irrelevant", None, None)
    assert sizes(panel(admin_client)) == ["12", "12", "11"]
    comment_themes(Scope()).refresh()
    labelled_article([(comment("new", "The ferry."), general())], "post.example")
    assert comment_themes(Scope()).is_due()


def test_a_sample_depends_on_its_seed_and_keeps_its_comments_when_one_leaves(discussed):
    def sample(seed):
        return set(choose_comments(Scope(), "en", 10, seed))

    before = sample(0)
    assert len(before) == 10
    assert before != sample(2**32 - 1)
    correct(discussed.comments.get(pk=min(before)), "irrelevant", None, None)
    assert before - sample(0) == {min(before)}


def test_an_erased_comment_vanishes_and_no_text_was_kept(admin_client, discussed):
    theme = found(discussed).themes[0]
    typical = discussed.comments.get(pk=theme.comment_ids[0])
    assert typical.text not in stored_text()
    erase_commenter(typical.author)
    page = parsed(admin_client.get(f"/themes/theme/{theme.key}/?article={discussed.pk}"))
    assert typical.author not in page.text_content()
    assert sizes(panel(admin_client, article=discussed.pk)) == ["12", "12", "11"]


@pytest.fixture
def corrected_theme(admin_client, discussed):
    """The address of a theme of twelve comments, one of which has since been found off-topic."""
    address = panel(admin_client).cssselect(".theme-comments > p > a")[0].get("href")
    first = parsed(admin_client.get(address)).cssselect(".comment-text")[0]
    comment = discussed.comments.get(text=first.text_content().strip())
    correct(comment, "irrelevant", None, None)
    return address


def counted_and_listed(client, address):
    page = parsed(client.get(address))
    return texts(page, "main h2"), len(page.cssselect(".comment-text"))


def test_a_theme_counts_what_it_lists_after_a_correction(admin_client, corrected_theme):
    assert counted_and_listed(admin_client, corrected_theme) == (["11 comments"], 11)


def test_outdated_themes_count_what_they_list_while_they_are_found_again(
    admin_client, corrected_theme
):
    page = panel(admin_client)
    assert page.cssselect(".outdated > .pending")
    assert sizes(page) == ["12", "12", "11"]


@pytest.mark.django_db(transaction=True)
def test_a_themes_address_outlasts_a_restore(admin_client, corrected_theme, tmp_path):
    admin_client.get("/themes/panel/?download=themes.csv")
    back_up(tmp_path / "backup.gz")
    StoredResult.objects.all().delete()
    restore(tmp_path / "backup.gz", replace=True)
    admin_client.force_login(User.objects.get())
    assert counted_and_listed(admin_client, corrected_theme) == (["11 comments"], 11)


def test_forgotten_themes_keep_no_word_but_their_addresses(admin_client, corrected_theme):
    label = texts(panel(admin_client), ".theme-label")[0]
    forget_results()
    assert label.split()[0] not in stored_text()
    assert counted_and_listed(admin_client, corrected_theme) == (["11 comments"], 11)


def test_a_page_that_waits_for_a_theme_reloads_when_there_is_none(admin_client, discussed):
    panel(admin_client)
    poll = {"HX-Request": "true", "HX-Trigger": "pending-page"}
    assert admin_client.get("/themes/theme/unknown/", headers=poll)["HX-Refresh"] == "true"


def test_the_readers_menu_names_a_theme_that_had_to_be_found_again(admin_client, discussed):
    theme = found(discussed).themes[0]
    forget_results()
    page = parsed(admin_client.get(f"/articles/{discussed.pk}/", {"theme": theme.key}))
    assert texts(page, "#theme [selected]") == [theme.label]
    assert len(page.cssselect(".listing .comment")) == 12


@pytest.mark.parametrize(("count", "title"), [(0, "No comments to read yet"), (2, "No themes yet")])
def test_too_few_comments_are_explained(admin_client, count, title):
    labelled_article([(comment(str(n), "Yes."), general()) for n in range(count)])
    assert texts(panel(admin_client), ".empty-title") == [title]


def test_markup_in_comments_and_titles_stays_text(admin_client):
    hostile = "The ferry is <script>ferry()</script> {{ 7|add:7 }} at the pier"
    written = 5 * [hostile] + about("hospital", 5)
    comments = [(comment(str(n), text), general()) for n, text in enumerate(written)]
    labelled_article(comments, title="<i>Hi</i>")
    page = panel(admin_client)
    assert not page.cssselect("script, i")
    assert hostile in texts(page, ".theme-sample")
