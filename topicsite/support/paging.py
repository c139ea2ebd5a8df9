"""Pages of long lists, counted and cut in SQL, with the last as quick as the first."""

from typing import Any

from django.core import paginator
from django.db.models import QuerySet


class Paginator(paginator.Paginator):
    """Takes a `count` that is known already, or quicker to get than by counting the rows."""

    def __init__(self, *args: Any, count: int | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if count is not None:
            self.count = count

    def page(self, number: int | str) -> paginator.Page:
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        items = cut(self.object_list, start, start + self.per_page, self.count)
        return paginator.Page(items, number, self)


def cut(items: Any, start: int, stop: int, count: int) -> list[Any]:
    """`items[start:stop]`. A query set that is sorted by its key last is read from the nearer end.

    The database steps over every row that it skips, so sort keys alone where rows are large.
    """
    stop = min(stop, count)
    if start >= stop:
        return []
    if start > count - stop and isinstance(items, QuerySet) and _has_no_ties(items):
        return list(items.reverse()[count - stop : count - start])[::-1]
    return list(items[start:stop])


def _has_no_ties(records: QuerySet[Any]) -> bool:
    return any(last in ("pk", "-pk") for last in records.query.order_by[-1:])
