"""A comparison kept as it stood, whatever later happens to its articles."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import date
from functools import cached_property

from django.urls import reverse

from topicsite.analysis.models.topics import PinnedComparison
from topicsite.analysis.topics.live import OwnTopic
from topicsite.dashboard.compare import facts
from topicsite.dashboard.compare.current import Current
from topicsite.support.errors import UserError

LONGEST_TITLE = 200


def capture(source: Current, title: str) -> PinnedComparison:
    """An unsaved pin with every figure that the comparison's pages show."""
    if len(title) > LONGEST_TITLE:
        raise UserError(f"A pin’s title can have at most {LONGEST_TITLE} characters.")
    ids = [outlet.id for outlet in source.compared]
    if len(ids) < 2:
        raise UserError("There is not enough to compare, and so nothing to pin.")
    articles = source.articles(ids)
    topic_ids = {article.topic_id for article in articles}
    return PinnedComparison(
        title=title or f"{len(ids)} outlets, {source.start} to {source.end}",
        version=source.version,
        settings=asdict(source.settings),
        matrix={
            "measure": source.measure,
            "days": [str(source.start), str(source.end)],
            "least": source.least,
            "outlets": source.outlets,
            "scores": {
                measure: source.scores(measure, ids)
                for measure in (facts.COVERAGE, source.word_measure)
            },
        },
        evidence={
            "articles": articles,
            "topics": [label for label in source.topics().values() if label.id in topic_ids],
            "stories": source.stories(),
            "own_topics": {str(pk): source.own_topics(pk) for pk in ids},
        },
    )


class Pinned(facts.Source):
    def __init__(self, pin: PinnedComparison) -> None:
        self.pin, self.version = pin, pin.version
        self.measure, self.least = pin.matrix["measure"], pin.matrix["least"]
        self.start, self.end = map(date.fromisoformat, pin.matrix["days"])

    @cached_property
    def outlets(self) -> list[facts.OutletSize]:
        return list(map(facts.OutletSize._make, self.pin.matrix["outlets"]))

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[facts.Score]:
        scores = map(facts.Score._make, self.pin.matrix["scores"][measure])
        return [
            score for score in scores if score.first in outlet_ids and score.second in outlet_ids
        ]

    def articles(self, outlet_ids: Collection[int]) -> list[facts.ArticleRef]:
        articles = map(facts.ArticleRef._make, self.pin.evidence["articles"])
        return [article for article in articles if article.outlet_id in outlet_ids]

    def topics(self) -> dict[int, facts.TopicLabel]:
        return {row[0]: facts.TopicLabel(*row) for row in self.pin.evidence["topics"]}

    def stories(self) -> list[facts.StoryReach]:
        return list(map(facts.StoryReach._make, self.pin.evidence["stories"]))

    def own_topics(self, outlet_id: int) -> list[OwnTopic]:
        return list(map(OwnTopic._make, self.pin.evidence["own_topics"].get(str(outlet_id), ())))

    def url(self, view: str, *ids: int) -> str:
        return reverse(f"compare:{view}", args=[self.pin.pk, *ids]) + "?"
