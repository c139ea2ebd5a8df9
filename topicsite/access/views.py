"""Signing in, changing one's password, robots.txt, and error pages that name the cause."""

import sys
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import (
    NON_FIELD_ERRORS,
    DisallowedHost,
    RequestDataTooBig,
    ValidationError,
)
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe
from django.views.defaults import page_not_found

from topicsite.access import throttle
from topicsite.access.middleware import API_PREFIX
from topicsite.support.outages import explain_outage
from topicsite.support.snapshot import without_snapshot

# Any address with a query (filters, searches, downloads), and pages that compute on request.
_NOT_FOR_CRAWLERS = [
    *("/*?", "/articles/*/*/", "/compare/", "/search/", "/themes/", "/topics/graph/"),
    *("/account/", "/admin/", "/api/", "/digest/", "/sources/"),
]
_UNEXPECTED = "Something went wrong. The server's log has the details."


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match.",
    }

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        # Behind a trusted proxy, the web server has put the visitor's own address here.
        address = self.request.META.get("REMOTE_ADDR", "")
        username = self.cleaned_data.get("username")
        if not username or not self.cleaned_data.get("password"):
            return self.cleaned_data
        if not throttle.allow_attempt(address, username):
            minutes = throttle.WINDOW.seconds // 60
            message = f"Too many failed attempts. Try again in {minutes} minutes."
            raise ValidationError(message, code="throttled")
        cleaned = super().clean()
        throttle.reset(address, username)
        return cleaned


class SignInView(auth_views.LoginView):
    form_class = SignInForm
    template_name = "access/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


class PasswordView(auth_views.PasswordChangeView):
    template_name = "access/password.html"
    success_url = "/"

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password has been changed.")
        return super().form_valid(form)


@without_snapshot
@login_not_required
@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    rules = "".join(f"Disallow: {p}\n" for p in (_NOT_FOR_CRAWLERS if settings.PUBLIC else ["/"]))
    return HttpResponse(f"User-agent: *\n{rules}", content_type="text/plain; charset=utf-8")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message, status = "", HTTPStatus.BAD_REQUEST
    if isinstance(exception, DisallowedHost):
        message = "Topicsite does not answer at this address. Its admin sets it in TOPICSITE_URL."
    elif isinstance(exception, RequestDataTooBig):
        message = f"The request is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20} MiB."
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    if request.path.startswith(API_PREFIX):
        return JsonResponse({"detail": message or status.phrase}, status=status)
    return HttpResponse(render_to_string("400.html", {"message": message}), status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(API_PREFIX):
        detail = "There is no such call. /api/docs lists them."
        return JsonResponse({"detail": detail}, status=HTTPStatus.NOT_FOUND)
    return page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Needs no database or session, since either may be the cause."""
    error = sys.exception()  # Django calls this while it handles the exception.
    outage = explain_outage(error) if error else None
    status = HTTPStatus.SERVICE_UNAVAILABLE if outage else HTTPStatus.INTERNAL_SERVER_ERROR
    if request.path.startswith(API_PREFIX):
        return JsonResponse({"detail": outage or _UNEXPECTED}, status=status)
    page = render_to_string("access/outage.html" if outage else "500.html", {"outage": outage})
    return HttpResponse(page, status=status)
