"""For views whose access rule is not the default of middleware.py."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.http import HttpRequest

from topicsite.access.middleware import deny_access

View = TypeVar("View", bound=Callable[..., Any])


def staff_required(view: View) -> View:
    """Only staff may see it: a reader gets 403, anyone else is asked to sign in."""

    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return view(request, *args, **kwargs) if request.user.is_staff else deny_access(request)

    return cast(View, checked)


def readers_may_post(view: View) -> View:
    """For a POST that changes nothing shared, such as a search by a long text."""
    view.readers_may_post = True  # type: ignore[attr-defined]
    return view
