"""What a comparison is made of. All of it is plain data, so that a pin can keep it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import NamedTuple

from topicsite.analysis.topics.live import OwnTopic

COVERAGE, WORDS, OVERLAPPING = "coverage", "words", "overlapping"
MEASURES = {
    COVERAGE: "Shares of coverage",
    WORDS: "Topic words (S score)",
    OVERLAPPING: "Overlapping topics (S score)",
}
MOST_OUTLETS = 30


class OutletSize(NamedTuple):
    id: int
    name: str
    articles: int


class Score(NamedTuple):
    first: int
    second: int
    value: float | None = None
    """None where there is not enough to compare."""
    low: float | None = None
    high: float | None = None


class ArticleRef(NamedTuple):
    id: int
    outlet_id: int
    title: str
    url: str
    day: str
    topic_id: int | None
    story_id: int | None

    @property
    def date(self) -> date:
        return date.fromisoformat(self.day)


class TopicLabel(NamedTuple):
    id: int
    name: str
    colour: int
    words: str
    """Its words in the days compared."""


class StoryReach(NamedTuple):
    id: int
    title: str
    outlet_ids: list[int]
    """All that cover it, on any day."""
    articles: int


class Source(ABC):
    """Where a comparison's facts come from: today's database, or a pin."""

    measure: str
    start: date | None
    end: date | None
    least: int
    """The fewest articles with which an outlet is compared."""
    version: str

    @property
    @abstractmethod
    def outlets(self) -> list[OutletSize]:
        """Those asked for, the largest first."""

    @abstractmethod
    def scores(self, measure: str, outlet_ids: Collection[int]) -> list[Score]:
        """For each pair of those outlets."""

    @abstractmethod
    def articles(self, outlet_ids: Collection[int]) -> list[ArticleRef]:
        """Newest first."""

    @abstractmethod
    def topics(self) -> dict[int, TopicLabel]: ...

    @abstractmethod
    def stories(self) -> list[StoryReach]:
        """Those with an article in these days, from any outlet."""

    @abstractmethod
    def own_topics(self, outlet_id: int) -> list[OwnTopic]:
        """The topics of a word graph of that outlet alone."""

    @abstractmethod
    def url(self, view: str, *ids: int) -> str:
        """A page of this same comparison. It ends where a parameter can follow."""

    @property
    def word_measure(self) -> str:
        return OVERLAPPING if self.measure == OVERLAPPING else WORDS

    @property
    def measure_name(self) -> str:
        return MEASURES[self.measure]

    @cached_property
    def compared(self) -> list[OutletSize]:
        return [outlet for outlet in self.outlets if outlet.articles >= self.least][:MOST_OUTLETS]

    @property
    def too_small(self) -> list[OutletSize]:
        return [outlet for outlet in self.outlets if outlet.articles < self.least]

    @property
    def beyond_the_limit(self) -> int:
        return len(self.outlets) - len(self.compared) - len(self.too_small)
