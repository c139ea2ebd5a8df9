"""Which outlets and which days a page covers: `?outlet=1&outlet=2&from=2026-03-01&to=…`."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from django.http import HttpRequest, QueryDict
from django.utils import timezone

from topicsite.corpus.models import Article, Outlet
from topicsite.dashboard.common import parameters

# A default range reaches further back when it would hold fewer articles than this.
FEWEST_ARTICLES = 40


@dataclass(frozen=True)
class Scope:
    outlet_ids: tuple[int, ...] = ()
    """Empty for every outlet."""
    start: date | None = None
    end: date | None = None
    """The last day, itself included."""

    @classmethod
    def from_request(cls, request: HttpRequest, default_days: int | None = None) -> "Scope":
        """With no dates in the address: everything, or the latest `default_days` of the data."""
        return cls.from_query(request.GET, default_days)

    @classmethod
    def from_query(cls, query: QueryDict, default_days: int | None = None) -> "Scope":
        outlet_ids = tuple(sorted(set(parameters.numbers(query, "outlet"))))
        if default_days and "from" not in query and "to" not in query:
            return cls(outlet_ids).latest(default_days)
        start, end = parameters.day(query, "from"), parameters.day(query, "to")
        if start and end and start > end:
            start, end = end, start
        return cls(outlet_ids, start, end)

    def latest(self, days: int) -> "Scope":
        """The last days that have articles, so that an old archive is never an empty page."""
        tomorrow = timezone.localdate() + timedelta(days=1)
        dated = self.articles().filter(day__lte=tomorrow).order_by("-day")
        newest = list(dated.values_list("day", flat=True)[:FEWEST_ARTICLES])
        if not newest:
            return self
        start = date.fromordinal(max(1, newest[0].toordinal() - days + 1))
        return Scope(self.outlet_ids, min(start, newest[-1]), newest[0])

    def condition(self, path: str = "") -> Q:
        """A filter for articles or, given the path to its article, for any other model."""
        prefix = f"{path}__" if path else ""
        limits = {"outlet__in": self.outlet_ids, "day__gte": self.start, "day__lte": self.end}
        return Q(**{prefix + lookup: value for lookup, value in limits.items() if value})

    def articles(self) -> QuerySet[Article]:
        return Article.objects.filter(self.condition())

    @property
    def query(self) -> str:
        """The query string that gives this very scope on any page."""
        values = {"outlet": self.outlet_ids, "from": self.start or "", "to": self.end or ""}
        return urlencode(values, doseq=True)

    @cached_property
    def all_outlets(self) -> list[Outlet]:
        return list(Outlet.objects.only("name"))

    @property
    def outlets(self) -> list[Outlet]:
        """The outlets that are covered."""
        chosen = self.outlet_ids
        return [outlet for outlet in self.all_outlets if not chosen or outlet.pk in chosen]
