"""A comparison of what is in the database now."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import combinations

from django.db.models import CharField, Count, F, Max, Min, QuerySet, Sum
from django.db.models.functions import Cast
from django.http import HttpRequest
from django.urls import reverse

from models_core.comparison.coverage import FEWEST_ARTICLES, coverage_similarities
from models_core.comparison.s_score import s_similarity
from models_core.wordgraph.settings import Settings
from topicsite import __version__
from topicsite.analysis.models.stories import Story, StoryArticle
from topicsite.analysis.models.topics import Topic
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics import live
from topicsite.analysis.topics.curation import site_settings
from topicsite.analysis.topics.mixes import unpack_mixes
from topicsite.analysis.topics.wording import name_among
from topicsite.dashboard.common import parameters
from topicsite.dashboard.common.forms import requested_scope
from topicsite.dashboard.compare import facts
from topicsite.dashboard.topics.queries import analysed, words_between


class Current(facts.Source):
    version = __version__

    def __init__(self, scope: Scope, measure: str = facts.COVERAGE, least: int = 0) -> None:
        self.scope, self.measure, self.least = scope, measure, max(least, FEWEST_ARTICLES)
        self.start, self.end = scope.start, scope.end
        if not (self.start and self.end):  # A figure to cite names its days.
            days = scope.articles().aggregate(first=Min("day"), last=Max("day"))
            self.start, self.end = self.start or days["first"], self.end or days["last"]

    @classmethod
    def from_request(cls, request: HttpRequest) -> "Current":
        measure = parameters.choice(request.GET, "measure", facts.MEASURES, facts.COVERAGE)
        least = parameters.number(request.GET, "least") or 0
        return cls(requested_scope(request), measure, least)

    @cached_property
    def stamp(self) -> str:
        return live.analysis_stamp()

    @property
    def fingerprint(self) -> str:
        """Changes when any figure or name that a pin would keep does, without working them out."""
        inputs = (
            (self.stamp, self.version, self.settings, self.start, self.end, self.outlets),
            analysed(self.scope).aggregate(members=Sum(F("pk") * F("outlet"))),
            self._story_members().aggregate(reach=Sum(F("story") * F("article__outlet"))),
            sorted(Topic.objects.exclude(name="").values_list("pk", "name")),
        )
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    @property
    def query(self) -> str:
        return f"{self.scope.query}&measure={self.measure}&least={self.least}"

    def among(self, outlet_ids: Collection[int]) -> "Current":
        return Current(self._of(outlet_ids), self.measure, self.least)

    @cached_property
    def settings(self) -> Settings:
        return replace(
            site_settings(), method="cpm" if self.measure == facts.OVERLAPPING else "leiden"
        )

    @cached_property
    def outlets(self) -> list[facts.OutletSize]:
        sizes = dict(analysed(self.scope).values_list("outlet").annotate(Count("pk")))
        found = (
            facts.OutletSize(outlet.pk, outlet.name, sizes.get(outlet.pk, 0))
            for outlet in self.scope.covered_outlets()
        )
        return sorted(found, key=lambda outlet: (-outlet.articles, outlet.name))

    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[facts.Score]:
        outlets = tuple(outlet for outlet in self.outlets if outlet.id in outlet_ids)
        if measure == facts.COVERAGE:
            return _coverage_scores(self._of(outlet_ids), outlets, self.stamp)
        terms = {
            outlet.id: [topic.terms for topic in self.own_topics(outlet.id)] for outlet in outlets
        }
        return [
            facts.Score(first, second, s_similarity(terms[first], terms[second]))
            for first, second in combinations(terms, 2)
        ]

    def articles(self, outlet_ids: Collection[int]) -> list[facts.ArticleRef]:
        rows = analysed(self._of(outlet_ids)).order_by("-day", "-pk")
        fields = "pk", "outlet", "title", "url", "iso_day", "main_topic__topic", "in_story__story"
        rows = rows.annotate(iso_day=Cast("day", CharField()))
        return list(map(facts.ArticleRef._make, rows.values_list(*fields)))

    def topics(self) -> dict[int, facts.TopicLabel]:
        words_of = words_between(self.scope.start, self.scope.end)
        labels = {}
        for topic in Topic.objects.all():
            words = words_of.get(topic.pk, [])
            name = name_among(topic, words)
            labels[topic.pk] = facts.TopicLabel(topic.pk, name, topic.colour, ", ".join(words[:6]))
        return labels

    def stories(self) -> list[facts.StoryReach]:
        outlets = defaultdict(list)
        for story_id, outlet_id in self._story_members().values_list("story", "article__outlet"):
            outlets[story_id].append(outlet_id)
        return [
            facts.StoryReach(pk, title, sorted(set(outlets[pk])), len(outlets[pk]))
            for pk, title in self._stories().order_by("pk").values_list("pk", "title")
        ]

    def own_topics(self, outlet_id: int) -> list[live.OwnTopic]:
        article_ids = live.analysed_ids(self._of([outlet_id]).articles())
        return live.own_topics(article_ids, self.settings, self.stamp) if article_ids else []

    def url(self, view: str, *ids: int) -> str:
        # Other pages name their outlets in the path, and need no list of them.
        scope = self.scope if view == "index" else self._of(())
        path = reverse(f"compare:{view}", args=ids)
        return f"{path}?{scope.query}&measure={self.measure}&least={self.least}&"

    def _stories(self) -> QuerySet[Story]:
        in_these_days = StoryArticle.objects.filter(self._of(()).condition("article"))
        return Story.objects.filter(pk__in=in_these_days.values("story"))

    def _story_members(self) -> QuerySet[StoryArticle]:
        return StoryArticle.objects.filter(story__in=self._stories())

    def _of(self, outlet_ids: Collection[int]) -> Scope:
        return Scope(tuple(outlet_ids), self.scope.start, self.scope.end)


@lru_cache(maxsize=64)
def _coverage_scores(
    scope: Scope, outlets: tuple[facts.OutletSize, ...], stamp: str
) -> list[facts.Score]:
    """The outlets' sizes and the stamp are in the cache's key, so that no change is missed."""
    rows = list(analysed(scope).order_by("pk").values_list("outlet", "main_topic__mix"))
    shares = unpack_mixes(mix for _, mix in rows)
    positions = defaultdict(list)
    for position, (outlet_id, _) in enumerate(rows):
        positions[outlet_id].append(position)
    found = coverage_similarities([shares[positions[outlet.id]] for outlet in outlets])
    return [
        facts.Score(outlets[first].id, outlets[second].id, *estimate or ())
        for (first, second), estimate in found.items()
    ]
