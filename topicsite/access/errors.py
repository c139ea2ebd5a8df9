"""The page for a server error. It needs neither the database nor a session."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from topicsite.access.gate import API_PREFIX
from topicsite.outages import explain_outage

_UNEXPECTED = "Something went wrong. The server's log has the details."


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()  # Django calls this while it handles the exception.
    outage = explain_outage(error) if error else None
    status = HTTPStatus.SERVICE_UNAVAILABLE if outage else HTTPStatus.INTERNAL_SERVER_ERROR
    if request.path.startswith(API_PREFIX):
        return JsonResponse({"detail": outage or _UNEXPECTED}, status=status)
    page = render_to_string("access/outage.html" if outage else "500.html", {"outage": outage})
    return HttpResponse(page, status=status)
