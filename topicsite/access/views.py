"""Signing in, changing one's password, and what crawlers may read."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from topicsite.access import throttle
from topicsite.support.snapshot import without_snapshot

# Any address with a query (filters, searches, downloads), and pages that compute on request.
_NOT_FOR_CRAWLERS = [
    *("/*?", "/articles/*/*/", "/compare/", "/search/", "/themes/", "/topics/graph/"),
    *("/account/", "/admin/", "/api/", "/sources/"),
]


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
        if not throttle.admit(address, username):
            minutes = throttle.WINDOW.seconds // 60
            message = f"Too many failed attempts. Try again in {minutes} minutes."
            raise ValidationError(message, code="throttled")
        cleaned = super().clean()
        throttle.forgive(address, username)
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
