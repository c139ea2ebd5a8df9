from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from topicsite.errors import UserError

# The hash of nothing. Plotly makes empty style elements and attributes, then fills them by script.
_EMPTY = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
CONTENT_SECURITY_POLICY = (
    f"default-src 'self'; style-src 'self' 'unsafe-hashes' {_EMPTY}; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class PageMiddleware:
    """Gives each response its Content-Security-Policy, and each `UserError` a page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UserError):
            return render(request, "400.html", {"message": str(error)}, status=400)
        return None
