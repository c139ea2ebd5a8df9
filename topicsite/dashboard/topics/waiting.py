"""For fragments that need a word graph, while the server is making others."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from topicsite.support.errors import Busy

View = Callable[..., HttpResponseBase]


def asking_again_if_busy(view: View) -> View:
    """The browser does the waiting, where it holds none of the server's threads."""

    @wraps(view)
    def patient_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except Busy:
            if "HX-Request" not in request.headers:
                raise
            return render(request, "topics/waiting.html")

    return patient_view
