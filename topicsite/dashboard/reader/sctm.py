"""An article as SCTM sees it, for comparison with the reader."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from models_core.alignment.hotspots import heat
from topicsite.access.decorators import staff_required
from topicsite.analysis.models.linking import Label
from topicsite.analysis.models.sctm import SctmAnalysis, SctmLink
from topicsite.corpus.models import Sentence
from topicsite.dashboard.common import forms
from topicsite.dashboard.reader.annotated import AnnotatedArticle
from topicsite.dashboard.reader.views import find_article
from topicsite.jobs.models import Job
from topicsite.jobs.queue import enqueue
from topicsite.queries.articles import Subject

COMMENTS_A_PAGE = 20
HOTSPOTS = 3


class SctmForm(forms.QueryForm):
    label = forms.OptionField(["", *Label.values])
    sentence = forms.NumberField()
    subject = forms.NumberField()


@dataclass
class SctmSentence:
    sentence: Sentence
    topic: Subject | None
    opens_topic: bool
    comment_count: int
    heat: float
    stands_out: bool


def page(request: HttpRequest, pk: int) -> HttpResponse:
    article = find_article(pk)
    latest = (
        Job.objects.filter(kind="sctm_analysis", arguments__article_id=pk).order_by("pk").last()
    )
    is_unfinished = latest and latest.state != Job.State.DONE
    context: dict[str, Any] = {
        "article": article,
        "annotated": AnnotatedArticle(article, representatives=0),
        "job": latest if is_unfinished and request.user.is_staff else None,
    }
    if analysis := getattr(article, "sctm", None):
        context |= {"analysis": analysis} | _text(analysis) | _comments(request, analysis)
    return render(request, "reader/sctm.html", context)


@require_POST
@staff_required
def ask(request: HttpRequest, pk: int) -> HttpResponse:
    enqueue("sctm_analysis", article_id=find_article(pk).pk)
    return redirect("reader:sctm", pk)


def _text(analysis: SctmAnalysis) -> dict[str, Any]:
    sentences = list(analysis.article.sentences.all())
    sizes = dict(analysis.verdicts.values_list("topic").annotate(Count("pk")))
    topics = [
        Subject(number, topic["words"], topic["sentences"], sizes.get(number, 0))
        for number, topic in enumerate(analysis.topics)
    ]
    topic_of = {pk: topic for topic in topics for pk in topic.sentence_ids}
    position = {sentence.pk: at for at, sentence in enumerate(sentences)}
    places, counts = defaultdict(list), [0] * len(sentences)
    links = SctmLink.objects.filter(verdict__analysis=analysis).order_by()
    for comment, author, pk, score in links.values_list(
        "verdict", "verdict__comment__author", "sentence", "score"
    ):
        places[comment, author].append((position[pk], score))
        counts[position[pk]] += 1
    found = heat(((each, author) for (_, author), each in places.items()), len(sentences))
    marked: list[SctmSentence] = []
    for at, sentence in enumerate(sentences):
        topic = topic_of.get(sentence.pk)
        opens = bool(topic) and (not marked or marked[-1].topic is not topic)
        marked.append(
            SctmSentence(sentence, topic, opens, counts[at], found.heat[at], found.stands_out[at])
        )
    hottest = sorted((each for each in marked if each.stands_out), key=lambda each: -each.heat)
    return {
        "topics": topics,
        "hottest": hottest[:HOTSPOTS],
        "paragraphs": [list(run) for _, run in groupby(marked, lambda m: m.sentence.paragraph)],
    }


def _comments(request: HttpRequest, analysis: SctmAnalysis) -> dict[str, Any]:
    chosen = SctmForm.read(request.GET).cleaned_data
    sizes = dict(analysis.verdicts.values_list("label").annotate(Count("pk")))
    verdicts = analysis.verdicts.order_by("pk")
    if chosen["label"]:
        verdicts = verdicts.filter(label=chosen["label"])
    if chosen["subject"] is not None:
        verdicts = verdicts.filter(topic=chosen["subject"])
    if chosen["sentence"] is not None:
        linked = verdicts.filter(links__sentence=chosen["sentence"])
        verdicts = linked.order_by(F("links__score").desc(), "pk")
    shown = verdicts.select_related("comment__verdict").prefetch_related("links__sentence")
    return {
        "chosen": chosen,
        "labels": [(label, title, sizes.get(label, 0)) for label, title in Label.choices],
        "page": forms.paginate(request, shown, COMMENTS_A_PAGE),
    }
