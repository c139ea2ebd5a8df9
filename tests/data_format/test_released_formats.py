import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.urls import reverse

from scraping import records
from tests.data_format import contents
from tests.factories import store_thread
from tests.operations.installation import Installation
from tests.story_texts import group_stories
from tests.subjects import find_topics_now
from topicsite.analysis.features import TERMS, TOKENS
from topicsite.analysis.linking.corrections import undo
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.features import ArticleFeature
from topicsite.analysis.models.linking import Highlight, Verdict, pack_scores
from topicsite.analysis.models.topics import PinnedComparison, Topic
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search import search
from topicsite.demo.sample import sample_outlets
from topicsite.jobs.models import Job
from topicsite.jobs.runner import run_job
from topicsite.maintenance.backups import restore
from topicsite.queries.brief import Brief
from topicsite.queries.stories import ranked_stories
from topicsite.storage import SQLITE_FILE

pytestmark = pytest.mark.long

RELEASES = [path.parent for path in Path(__file__).parent.glob("*/contents.json")]


def stored_backup(release, tmp_path):
    return release / "topicsite.backup"


def stored_database(release, tmp_path):
    """Opened in place by the command, as after an upgrade, and then brought into the test."""
    (tmp_path / SQLITE_FILE).write_bytes(
        lzma.decompress((release / f"{SQLITE_FILE}.xz").read_bytes())
    )
    Installation(tmp_path, tmp_path).run("backup", tmp_path / "upgraded")
    return tmp_path / "upgraded"


def test_the_first_format_is_pinned():
    assert "first" in [release.name for release in RELEASES]


@pytest.mark.parametrize("stored", [stored_backup, stored_database])
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_data_from_every_release_opens(
    transactional_db, client, settings, tmp_path, release, stored
):
    restore(stored(release, tmp_path))
    assert contents.describe() == json.loads((release / "contents.json").read_text())

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    assert client.login(username="editor", password=contents.PASSWORD)
    article = Article.objects.earliest("pk")
    assert article in search(Article.objects.all(), article.title).records
    for page in (
        reverse("reader:article", args=[article.pk]),
        reverse("compare:index", kwargs={"pin": PinnedComparison.objects.get().pk}),
    ):
        assert client.get(page).status_code == 200

    # The salt still gives a returning commenter the same pseudonym.
    first = sample_outlets()[0].articles[0].threads[0].comments[0]
    store_thread(
        article, records.Thread((records.Comment("again", "Again.", author=first.author),))
    )
    authors = article.comments.filter(source_id__in=[first.id, "again"]).values_list("author")
    assert len(authors) == 2 and len(set(authors)) == 1


def test_languages_that_were_stored_by_name_become_codes(transactional_db, tmp_path):
    path = tmp_path / SQLITE_FILE
    packed = Path(__file__).parent / "first" / f"{SQLITE_FILE}.xz"
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE corpus_article SET language = iif(id % 2, 'english', 'pcm')")
    Installation(tmp_path, tmp_path).run("backup", tmp_path / "upgraded")
    restore(tmp_path / "upgraded")
    assert set(Article.objects.values_list("language", flat=True)) == {"en"}
    assert Correction.objects.get().sentence_text == Correction.objects.get().sentence.text


def test_verdicts_that_were_stored_as_lists_are_still_restored(transactional_db, tmp_path):
    path = tmp_path / SQLITE_FILE
    packed = Path(__file__).parent / "first" / f"{SQLITE_FILE}.xz"
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        [(pk, overruled)] = database.execute(
            "SELECT comment_id, overruled FROM analysis_verdict WHERE corrected"
        )
    Installation(tmp_path, tmp_path).run("backup", tmp_path / "upgraded")
    restore(tmp_path / "upgraded")
    shown = Verdict.objects.filter(pk=pk).values_list("label", "relevance", "reason")

    undo(Comment.objects.get(pk=pk))
    assert list(shown.get()) == json.loads(overruled)[:3]


@pytest.mark.parametrize("stored", [stored_backup, stored_database])
def test_threads_from_before_the_brief_get_one_unasked(
    transactional_db, with_encoder, tmp_path, stored
):
    restore(stored(Path(__file__).parent / "first", tmp_path))
    assert not Highlight.objects.exists()
    run_job(Job.objects.ready().get(kind="analyze").pk)
    assert not Verdict.objects.filter(scores=pack_scores(())).exists()
    briefs = list(map(Brief, Article.objects.all()))
    assert any(brief.views for brief in briefs)
    assert any(each.listed for brief in briefs for each in brief.shortlists)
    assert Verdict.objects.get(corrected=True).near == Correction.objects.get().sentence


def test_topics_keep_their_ids_and_names_and_no_article_is_read_again(transactional_db, tmp_path):
    path = tmp_path / SQLITE_FILE
    packed = Path(__file__).parent / "first" / f"{SQLITE_FILE}.xz"
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        [[second]] = database.execute("SELECT min(id) FROM analysis_topic WHERE name = ''")
        database.execute(
            "UPDATE analysis_topic SET name = 'Named by an editor' WHERE id = ?", [second]
        )
    Installation(tmp_path, tmp_path).run("backup", tmp_path / "upgraded")
    restore(tmp_path / "upgraded")
    assert TERMS.stored().count() == TOKENS.stored().count() == Article.objects.count() > 0
    named = Topic.objects.exclude(name="").order_by("pk")
    members = [set(topic.members.all()) for topic in named]
    before = set(ArticleFeature.objects.values_list("pk")), PinnedComparison.objects.get().evidence

    find_topics_now()

    assert [topic.name for topic in named.all()] == ["Named by an editor", "Named by an editor (2)"]
    for topic, old in zip(named, members, strict=True):
        new = set(topic.members.all())
        assert len(old & new) > 0.6 * len(old | new)
    after = set(ArticleFeature.objects.values_list("pk")), PinnedComparison.objects.get().evidence
    assert after == before


def test_an_upgrade_encodes_no_article_again_and_stories_keep_their_ids(
    transactional_db, with_encoder
):
    restore(Path(__file__).parent / "first" / "topicsite.backup")
    before = set(ArticleFeature.objects.values_list("pk")), list(ranked_stories(Scope()))
    assert all(before)
    group_stories()
    assert (set(ArticleFeature.objects.values_list("pk")), list(ranked_stories(Scope()))) == before
