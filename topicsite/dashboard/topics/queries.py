"""How much each topic is covered, and which are rising."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Count, QuerySet, Sum

from topicsite.analysis.models.topics import Topic, TopicForm
from topicsite.analysis.scope import Scope
from topicsite.analysis.topics.wording import leading_phrases, name_among
from topicsite.corpus.models import Article
from topicsite.support.tables import Row

COLUMNS = [
    *("topic", "words", "articles", "of_articles", "share", "comments"),
    *("recent_from", "recent_share", "earlier_share", "rising"),
]
_SPARKLINE_STEPS = 31
_FEWEST_RECENT_ARTICLES = 2
# In standard errors: a gain that chance gives about one time in ten.
_LEAST_RISE = 1.28


@dataclass
class TopicTrend:
    topic: Topic
    series: list[int]
    articles: int = 0
    comments: int = 0
    share: float = 0
    recent_share: float | None = None
    earlier_share: float | None = None
    rise: float = 0
    """In standard errors, or 0 for a topic that is not rising."""
    words: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return name_among(self.topic, self.words)


@dataclass
class Coverage:
    trends: list[TopicTrend]
    """The topics with most articles first."""
    articles: int = 0
    recent_from: date | None = None

    @property
    def without_topic(self) -> int:
        return self.articles - sum(trend.articles for trend in self.trends)

    @property
    def rising(self) -> list[TopicTrend]:
        return sorted((t for t in self.trends if t.rise), key=lambda trend: -trend.rise)

    def rows(self, trends: Iterable[TopicTrend]) -> Iterator[Row]:
        for trend in trends:
            values = (
                *(trend.name, ", ".join(trend.words), trend.articles, self.articles),
                *(trend.share, trend.comments, self.recent_from, trend.recent_share),
                *(trend.earlier_share, bool(trend.rise)),
            )
            yield dict(zip(COLUMNS, values, strict=True))


def analysed(scope: Scope) -> QuerySet[Article]:
    """The articles that every share of coverage is a share of."""
    return scope.articles().filter(main_topic__isnull=False)


def topic_coverage(scope: Scope) -> Coverage:
    """The latest quarter of the days that have articles is compared with the days before it."""
    daily = list(
        analysed(scope)
        .values_list("main_topic__topic", "day")
        .annotate(Count("pk"), Sum("comment_count"))
    )
    if not daily:
        return Coverage([])
    first, last = min(row[1] for row in daily), max(row[1] for row in daily)
    days = (last - first).days + 1
    recent_from = date.fromordinal(last.toordinal() + 1 - max(1, round(days / 4)))
    step = -(-days // _SPARKLINE_STEPS)

    topics = Topic.objects.in_bulk({row[0] for row in daily} - {None})
    trends = {pk: TopicTrend(topic, [0] * -(-days // step)) for pk, topic in topics.items()}
    recent: Counter[int | None] = Counter()
    for topic_id, day, articles, comments in daily:
        recent[topic_id] += articles if day >= recent_from else 0
        if trend := trends.get(topic_id):
            trend.articles += articles
            trend.comments += comments
            trend.series[-1 - (last - day).days // step] += articles

    total, all_recent = sum(row[2] for row in daily), recent.total()
    words = words_between(scope.start, scope.end)
    for pk, trend in trends.items():
        trend.share, trend.words = trend.articles / total, words.get(pk, trend.topic.words)
        if all_earlier := total - all_recent:
            trend.recent_share = recent[pk] / all_recent
            trend.earlier_share = (trend.articles - recent[pk]) / all_earlier
            gain = trend.recent_share - trend.earlier_share
            error = (trend.share * (1 - trend.share) * (1 / all_recent + 1 / all_earlier)) ** 0.5
            if recent[pk] >= _FEWEST_RECENT_ARTICLES and gain > _LEAST_RISE * error:
                trend.rise = gain / error
    ordered = sorted(trends.values(), key=lambda trend: (-trend.articles, trend.topic.pk))
    return Coverage(ordered, total, recent_from)


def forms_between(start: date | None, end: date | None) -> QuerySet[TopicForm]:
    forms = TopicForm.objects.filter(
        period__last_day__gte=start or date.min, period__first_day__lte=end or date.max
    )
    return forms.defer("terms", "signature").order_by("period__first_day", "pk")


def words_between(start: date | None, end: date | None) -> dict[int, list[str]]:
    """Each topic's words in those days, which may differ from its words over all time."""
    forms = defaultdict(list)
    for form in forms_between(start, end):
        forms[form.topic_id].append(form)
    return {topic_id: leading_phrases(its_forms) for topic_id, its_forms in forms.items()}
