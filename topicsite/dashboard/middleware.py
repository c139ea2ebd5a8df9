from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from topicsite.errors import UserError


class PageMiddleware(MiddlewareMixin):
    """Gives a `UserError` a page with its sentence."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, UserError):
            return None
        if "HX-Request" in request.headers:
            # static/js/site.js shows it over the page that asked.
            return HttpResponse(str(error), content_type="text/plain; charset=utf-8", status=400)
        return render(request, "400.html", {"message": str(error)}, status=400)
