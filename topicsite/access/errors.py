"""Error pages that name the cause. Those for faults need no database or session."""

import sys
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.defaults import page_not_found

from topicsite.access.gate import API_PREFIX
from topicsite.support.outages import explain_outage

_UNEXPECTED = "Something went wrong. The server's log has the details."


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
    error = sys.exception()  # Django calls this while it handles the exception.
    outage = explain_outage(error) if error else None
    status = HTTPStatus.SERVICE_UNAVAILABLE if outage else HTTPStatus.INTERNAL_SERVER_ERROR
    if request.path.startswith(API_PREFIX):
        return JsonResponse({"detail": outage or _UNEXPECTED}, status=status)
    page = render_to_string("access/outage.html" if outage else "500.html", {"outage": outage})
    return HttpResponse(page, status=status)
