"""The question before anything is deleted for good."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse


def ask_first(
    model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, question: str, warning: str
) -> HttpResponse | None:
    """A page that sends the same action again once it is confirmed, and None after that."""
    # What is chosen may have grown since it was shown. Then the answer was to another question.
    if "confirmed" in request.POST and request.POST.get("shown", warning) == warning:
        return None
    context = {
        **model_admin.admin_site.each_context(request),
        "title": question,
        "warning": warning,
        "repeated": [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name not in ("csrfmiddlewaretoken", "confirmed", "shown")
        ],
    }
    return TemplateResponse(request, "admin/corpus/confirm.html", context)
