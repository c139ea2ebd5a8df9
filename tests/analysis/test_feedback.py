"""Editors who fold every comment about cats, on threads whose vectors tell cats apart."""

import numpy as np
import pytest
from django.urls import reverse

from models_core import weights_version
from tests.dashboard.labelled import general, labelled_article, off_topic, parsed, specific, texts
from tests.factories import analyze, article, comment, store
from topicsite.analysis import pipeline
from topicsite.analysis.encoding import pack
from topicsite.analysis.linking.corrections import correct, mark, undo
from topicsite.analysis.models.feedback import FeedbackLayer
from topicsite.analysis.models.linking import ArticleAnalysis, CommentVector, Highlight, Verdict
from topicsite.corpus.models import Comment
from topicsite.queries.exports import comment_rows

pytestmark = pytest.mark.django_db


def thread(number, verdict, cats_look_alike=True):
    names = [f"cat{n}" if n % 3 == 0 else f"boat{n}" for n in range(24)]
    stored = labelled_article([(comment(name, name), verdict) for name in names], id=f"a{number}")
    ArticleAnalysis.objects.filter(pk=stored.pk).update(encoder="two dimensions")
    for each in stored.comments.all():
        vector = np.eye(2)[int(cats_look_alike and each.text.startswith("cat"))]
        CommentVector.objects.create(comment=each, data=pack(vector))
        Highlight.objects.create(
            comment=each, article=stored, kind="question", score=0.6, start=0, end=3, checksum=1
        )
    return stored


def cats(articles):
    return Comment.objects.filter(article__in=articles, text__startswith="cat").order_by("pk")


def exported(stored):
    fields = "text", "label", "relevance", "reason", "nearest", "links", "kinds"
    rows = comment_rows(stored.comments.order_by("pk"))
    return [{name: row[name] for name in fields} for row in rows]


@pytest.mark.parametrize(
    ("verdict", "label"),
    [(general(), "irrelevant"), (off_topic(), "general"), (specific(1), "general")],
)
def test_a_habit_reaches_other_articles_and_goes_when_its_corrections_go(verdict, label):
    *worked_on, other = (thread(number, verdict) for number in range(4))
    before = exported(other)
    for each in cats(worked_on):
        correct(each, label, None, None)
    pipeline.finish_backlog()
    changed = [row for row in exported(other) if row["label"] == label]
    assert [row["text"] for row in changed] == [each.text for each in cats([other])]
    assert "like comments that editors" in changed[0]["reason"]
    assert getattr(ArticleAnalysis.objects.get(pk=other.pk), f"{label}_count") == 8
    assert Verdict.objects.filter(corrected=True).count() == 24

    learned = exported(other)
    pipeline.finish_backlog()
    assert exported(other) == learned

    for each in cats(worked_on):
        undo(each)
    pipeline.finish_backlog()
    assert exported(other) == before
    assert set(Verdict.objects.values_list("label", flat=True)) == {verdict[0]}


def test_a_correction_stands_against_the_layer_and_a_new_article_gets_the_layer():
    *worked_on, other = (thread(number, general()) for number in range(4))
    for each in cats(worked_on):
        correct(each, "irrelevant", None, None)
    pipeline.finish_backlog()
    correct(cats([other]).first(), "general", None, None)
    new = thread(9, general())
    pipeline.finish_backlog()
    assert [each.verdict.label for each in cats([other])] == ["general"] + ["irrelevant"] * 7
    assert {each.verdict.label for each in cats([new])} == {"irrelevant"}


def test_dismissals_shorten_a_shortlist_but_a_star_stays():
    *worked_on, other = (thread(number, general()) for number in range(4))
    before, starred = exported(other), cats([other]).first()
    for each in cats(worked_on):
        mark(each, "question", "dismissed")
    mark(starred, "question", "starred")
    pipeline.finish_backlog()
    listed = [row["text"] for row in exported(other) if row["kinds"]]
    assert (len(listed), [text for text in listed if "cat" in text]) == (17, [starred.text])

    for each in cats(worked_on):
        mark(each, "question", "")
    pipeline.finish_backlog()
    assert exported(other) == before


@pytest.mark.parametrize(
    ("count", "alike", "row"),
    [
        (3, True, ["In use", "24", "72", "67%", "100%", "24"]),
        (3, False, ["Not used: not clearly better", "24", "72", "67%", "67%", "0"]),
        (2, True, ["Not used: too few corrections", "16", "48", "67%", "–", "0"]),
    ],
)
def test_staff_see_whether_it_is_used_and_verdicts_that_were_left_count_against_it(
    admin_client, count, alike, row
):
    for each in cats([thread(number, general(), alike) for number in range(count)]):
        correct(each, "irrelevant", None, None)
    pipeline.finish_backlog()
    assert texts(parsed(admin_client.get(reverse("reader:learning"))), "td") == row


def test_without_an_encoder_it_learns_from_the_scores():
    rows = [(comment(f"c{n}", f"c{n}"), general(0.55 if n % 2 else 0.95)) for n in range(16)]
    *worked_on, other = (labelled_article(rows, id=f"a{number}") for number in range(4))
    for each in Comment.objects.filter(article__in=worked_on, verdict__relevance__lt=0.6):
        correct(each, "irrelevant", None, None)
    pipeline.finish_backlog()
    assert [row["label"] for row in exported(other)] == ["general", "irrelevant"] * 8


def test_a_layer_in_use_is_applied_again_after_a_new_analysis():
    stored = store(article(comments=[comment(), comment("applause", "👏")]))
    analyze()
    correct(stored.comments.get(source_id="c1"), "general", None, None)
    FeedbackLayer.objects.create(
        group="irrelevant",
        seen=1,
        corrections=1,
        weights=[5, 0],
        judgements=1,
        release=weights_version(),
    )
    for refit in (False, True):
        analyze(refit)
        assert [row["label"] for row in exported(stored)] == ["general", "general"]


def test_learning_waits_for_the_reanalysis_of_the_corrected_articles():
    stored = store(article(comments=[comment()]))
    analyze()
    correct(stored.comments.get(), "irrelevant", None, None)
    pipeline.begin(refit=True)
    pipeline.finish()
    assert not FeedbackLayer.objects.exists()
    analyze()
    assert FeedbackLayer.objects.get().corrections == 1
