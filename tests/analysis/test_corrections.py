import pytest

from scraping.records import Thread
from tests.factories import FERRY, analyze, article, comment, store, store_thread
from topicsite.analysis.linking.corrections import correct, undo
from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import ArticleAnalysis, Hotspot, Verdict
from topicsite.corpus.models import Comment
from topicsite.queries.exports import comment_rows, correction_rows
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db

ISLANDERS = "Island residents say that the night crossing is their only way to reach the hospital."


@pytest.fixture
def stored():
    stored = store(article(comments=[comment()]))
    analyze()
    return stored


def exported():
    return next(comment_rows(Comment.objects.all()))


def hot_sentences():
    return [hotspot.sentence.text[:6] for hotspot in Hotspot.objects.all()]


def move_to_the_islanders(stored):
    correct(Comment.objects.get(), "specific", stored.sentences.get(number=2), None)


def test_hot_spots_and_counts_follow_a_correction_at_once_and_undo_restores_all(stored):
    before = exported()
    move_to_the_islanders(stored)
    assert hot_sentences() == ["Island"]
    correct(Comment.objects.get(), "irrelevant", None, None)
    assert (hot_sentences(), ArticleAnalysis.objects.get().irrelevant_count) == ([], 1)
    assert exported()["corrected"]
    undo(Comment.objects.get())
    assert (exported(), hot_sentences()) == (before, ["Ticket"])


def test_a_correction_survives_an_edit_of_the_article_and_a_refit(stored):
    move_to_the_islanders(stored)
    store(article(text="Updated at noon. " + FERRY))
    analyze(refit=True)
    assert hot_sentences() == ["Island"]
    undo(Comment.objects.get())
    assert hot_sentences() == ["Ticket"]


def test_a_correction_follows_a_small_edit_of_its_sentence(stored):
    move_to_the_islanders(stored)
    store(article(text=FERRY.replace("residents say", "residents have said")))
    analyze()
    assert [link["text"][:26] for link in exported()["links"]] == ["Island residents have said"]


@pytest.mark.parametrize("returning", [FERRY, FERRY.replace("residents say", "people say")])
def test_a_correction_says_that_its_sentence_was_removed_and_returns_with_it(stored, returning):
    move_to_the_islanders(stored)
    store(article(text=FERRY.replace(ISLANDERS, "")))
    analyze()
    assert (exported()["label"], exported()["corrected"]) == ("general", True)
    assert "since been removed" in exported()["reason"]
    assert next(correction_rows(Correction.objects.all()))["sentence"] == ISLANDERS
    store(article(text=returning))
    analyze()
    assert (exported()["label"], hot_sentences()) == ("specific", ["Island"])


def test_a_correction_does_not_pass_to_a_like_sentence_that_stood_beside_its_own():
    twin = ISLANDERS.replace("night", "morning")
    move_to_the_islanders(store(article(text=f"{FERRY} {twin}", comments=[comment()])))
    store(article(text=f"{FERRY.replace(ISLANDERS, '')} {twin}"))
    analyze()
    assert exported()["label"] == "general"


def test_a_correction_holds_for_a_comment_that_is_removed_and_put_back_and_for_no_other(stored):
    store_thread(stored, Thread((comment(),), "wordpress"))
    correct(Comment.objects.get(), "irrelevant", None, None)
    store_thread(stored, Thread((), "wordpress", complete=True))
    store_thread(stored, Thread((comment("c1", "Another one."),), "discourse"))
    analyze()
    assert not exported()["corrected"]
    store_thread(stored, Thread((), "discourse", complete=True))
    store_thread(stored, Thread((comment(),), "wordpress"))
    analyze()
    assert exported()["label"] == "irrelevant"


def test_a_comment_can_be_corrected_before_it_is_analysed():
    move_to_the_islanders(store(article(comments=[comment()])))
    assert hot_sentences() == ["Island"]
    undo(Comment.objects.get())
    assert not Verdict.objects.exists()


def test_a_sentence_of_another_article_is_refused(stored):
    elsewhere = store(article("a2")).sentences.first()
    with pytest.raises(UserError, match="of this article"):
        correct(Comment.objects.get(), "specific", elsewhere, None)
