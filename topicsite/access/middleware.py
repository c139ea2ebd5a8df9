"""Access control and security headers. A new view is covered without its author doing anything.

Reading needs a sign-in, unless the site is public. Any change, and the admin, needs staff.
"""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from topicsite.access.accounts import user_for_token
from topicsite.support.errors import Busy, UserError

API_PREFIX = "/api/"
READING_METHODS = ("GET", "HEAD", "OPTIONS")

# The hash of nothing. Plotly makes empty style elements and attributes, then fills them by script.
_EMPTY = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        f"style-src 'self' 'unsafe-hashes' {_EMPTY}",
        "img-src 'self' data: blob:",  # Charts are saved as images through both.
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)

_SECURITY_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cache-Control": "private, no-cache",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
}


class AccessMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: Any
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True):  # Django's own `login_not_required`
            return None
        if request.path.startswith(API_PREFIX):
            return _guard_api(request)
        is_change = request.method not in READING_METHODS
        if is_change and not getattr(view, "readers_may_post", False):
            return None if request.user.is_staff else deny_access(request)
        return None if _may_read(request) else deny_access(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        status = HTTPStatus.METHOD_NOT_ALLOWED
        if response.status_code == status and request.path.startswith(API_PREFIX):
            # django-ninja answers this one error as HTML.
            allow = {"Allow": response["Allow"]}
            return JsonResponse({"detail": status.phrase}, status=status, headers=allow)
        return response


def deny_access(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        raise PermissionDenied
    if page := request.headers.get("HX-Current-URL"):
        # A redirect would put the sign-in form inside the fragment that htmx asked for.
        destination = urlsplit(page)._replace(scheme="", netloc="").geturl()
        sign_in = redirect_to_login(destination)["Location"]
        return HttpResponse(status=HTTPStatus.UNAUTHORIZED, headers={"HX-Redirect": sign_in})
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


def _may_read(request: HttpRequest) -> bool:
    return settings.PUBLIC or request.user.is_authenticated


def _guard_api(request: HttpRequest) -> HttpResponse | None:
    """A token works for every call. A session, or a public site, is good for reading only."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        if user := user_for_token(token.strip()):
            request.user = user
            return None
    elif request.method in READING_METHODS and _may_read(request):
        return None
    elif request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        return deny_access(request)
    return JsonResponse(
        {"detail": "This needs a valid API token, sent as 'Authorization: Bearer TOKEN'."},
        status=HTTPStatus.UNAUTHORIZED,
        headers={"WWW-Authenticate": "Bearer"},
    )


class SecurityHeadersMiddleware(MiddlewareMixin):
    """Keeps a page from loading, running or leaking anything foreign. A view may override it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        for name, value in _SECURITY_HEADERS.items():
            response.setdefault(name, value)
        return response


def user_error(request: HttpRequest, error: UserError) -> HttpResponse:
    response: HttpResponse
    if request.path.startswith(API_PREFIX):
        response = JsonResponse({"detail": str(error)})
    elif "HX-Request" in request.headers:
        # static/js/site.js shows it over the page that asked.
        response = HttpResponse(str(error), content_type="text/plain; charset=utf-8")
    else:
        response = render(request, "400.html", {"message": str(error)})
    response.status_code = HTTPStatus.BAD_REQUEST
    if isinstance(error, Busy):
        response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        response["Retry-After"] = 10
    return response


class UserErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return user_error(request, error) if isinstance(error, UserError) else None
