"""One page of a long list, chosen by `?page=`."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def paginate(request: HttpRequest, items: Any, per_page: int = 30) -> Page:
    """`items` is a list or an ordered query set. A page past the end gives the last one."""
    return Paginator(items, per_page).get_page(request.GET.get("page"))
