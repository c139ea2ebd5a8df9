"""Signing in and changing one's password."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpResponse

from topicsite.access import throttle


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
