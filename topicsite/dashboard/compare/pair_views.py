"""What lies behind a cell of the matrix."""

from collections.abc import Iterable, Iterator
from itertools import chain
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.corpus.models import Article
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.downloads import requested_download
from topicsite.dashboard.common.paging import paginate
from topicsite.dashboard.compare import facts, pair
from topicsite.dashboard.compare.current import Current
from topicsite.dashboard.compare.views import source_for
from topicsite.dashboard.topics.waiting import asking_again_if_busy
from topicsite.support.errors import UserError
from topicsite.support.tables import Row

ARTICLE_COLUMNS = ["outlet", "title", "url", "day", "topic"]


def detail(
    request: HttpRequest, first: int, second: int, pin: UUID | None = None
) -> HttpResponseBase:
    source = source_for(request, pin)
    outlets = _outlets(source, first, second)
    context = {"source": source, "first": outlets[0], "second": outlets[1]}
    context["matrix_url"] = source.url("index")
    is_enough = all(outlet.articles >= source.least for outlet in outlets)
    if not is_enough or not (scores := source.scores(facts.COVERAGE, {first, second})):
        return render(request, "compare/pair.html", context)

    covered_by = parameters.choice(request.GET, "by", ("both", "first", "second"))
    everything = pair.differences(source, *outlets)
    shown = [row for row in everything if covered_by in ("", row.covered_by)]
    rows = pair.difference_rows(source, outlets, shown)
    if file := requested_download(request, "differences", pair.DIFFERENCE_COLUMNS, rows):
        return file

    stories = source.stories()
    sides = [
        (outlet, rival, pair.blind_spots(stories, outlet.id, rival.id))
        for outlet, rival in (outlets, outlets[::-1])
    ]
    rows = chain(*(pair.blind_spot_rows(outlet, missed) for outlet, _, missed in sides))
    if file := requested_download(request, "blind-spots", pair.BLIND_SPOT_COLUMNS, rows):
        return file

    groups = {"": "All", "both": "Shared"}
    groups |= {"first": f"Only {outlets[0].name}", "second": f"Only {outlets[1].name}"}
    context |= {
        "score": scores[0],
        "widest": everything and everything[0],
        "page": paginate(request, shown, 15),
        "groups": [
            (key, label, sum(key in ("", row.covered_by) for row in everything))
            for key, label in groups.items()
        ],
        "covered_by": covered_by,
        "largest_share": max((max(row.shares) for row in everything), default=1),
        "to_pin": isinstance(source, Current) and source.among({first, second}),
        "article_urls": [source.url("articles", outlet.id) for outlet in outlets],
        "words_url": source.url("words", first, second),
        "blind_spots": [
            (outlet, rival, missed, source.url("articles", rival.id))
            for outlet, rival, missed in sides
        ],
    }
    return render(request, "compare/pair.html", context)


@asking_again_if_busy
def words(
    request: HttpRequest, first: int, second: int, pin: UUID | None = None
) -> HttpResponseBase:
    """A fragment: each outlet's own word-graph topics against the other's."""
    source = source_for(request, pin)
    outlets = _outlets(source, first, second)
    if any(outlet.articles < source.least for outlet in outlets):
        return render(request, "compare/words.html", {"source": source})
    topics = [source.own_topics(outlet.id) for outlet in outlets]
    sides = [
        (outlet, pair.matches(own, others), source.url("articles", outlet.id))
        for outlet, own, others in zip(outlets, topics, topics[::-1], strict=True)
    ]
    rows = chain(*(pair.match_rows(outlet, found) for outlet, found, _ in sides))
    if file := requested_download(request, "topic-words", pair.MATCH_COLUMNS, rows):
        return file
    score = next(iter(source.scores(source.word_measure, {first, second})), None)
    return render(request, "compare/words.html", {"source": source, "score": score, "sides": sides})


def articles(request: HttpRequest, outlet_id: int, pin: UUID | None = None) -> HttpResponseBase:
    """One outlet's articles in the comparison: all, or those of a topic, own topic or story."""
    source = source_for(request, pin)
    [outlet], topics = _outlets(source, outlet_id), source.topics()
    found, subject = source.articles([outlet_id]), ""
    if (topic_id := parameters.number(request.GET, "topic")) is not None:
        found = [article for article in found if article.topic_id == topic_id]
        subject = topics[topic_id].name if topic_id in topics else ""
    if (story_id := parameters.number(request.GET, "story")) is not None:
        found = [article for article in found if article.story_id == story_id]
        subject = next((story.title for story in source.stories() if story.id == story_id), "")
    if (number := parameters.number(request.GET, "own")) is not None:
        if number >= len(own_topics := source.own_topics(outlet_id)):
            raise UserError("That topic is no longer there: go back and reload the page.")
        members = set(own_topics[number].article_ids)
        found = [article for article in found if article.id in members]
        subject = ", ".join(own_topics[number].phrases[:3])

    rows = _article_rows(outlet, found, topics)
    if file := requested_download(request, "articles", ARTICLE_COLUMNS, rows):
        return file
    page = paginate(request, found)
    stored = Article.objects.filter(pk__in=[article.id for article in page])
    context = {"source": source, "outlet": outlet, "subject": subject, "page": page}
    context |= {
        "stored": set(stored.values_list("pk", flat=True)),
        "matrix_url": source.url("index"),
    }
    return render(request, "compare/articles.html", context)


def _outlets(source: facts.Source, *ids: int) -> list[facts.OutletSize]:
    known = {outlet.id: outlet for outlet in source.outlets}
    if len(set(ids)) < len(ids) or not known.keys() >= set(ids):
        raise Http404
    return [known[pk] for pk in ids]


def _article_rows(
    outlet: facts.OutletSize, found: Iterable[facts.ArticleRef], topics: dict[int, facts.TopicLabel]
) -> Iterator[Row]:
    for article in found:
        topic = topics[article.topic_id].name if article.topic_id else None
        values = outlet.name, article.title, article.url, article.day, topic
        yield dict(zip(ARTICLE_COLUMNS, values, strict=True))
