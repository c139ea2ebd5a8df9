"""What stands between the views and the web server: refusals, and bounds on downloads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from http import HTTPStatus
from tempfile import TemporaryFile
from typing import IO, Any
from weakref import WeakSet

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from topicsite.access.middleware import API_PREFIX
from topicsite.support.errors import Busy, UserError

LARGE_BYTES = 2**20
MOST_BYTES = 256 * 2**20
# A file that is being sent holds disk space, and one of waitress's 100 connections.
MOST_BEING_SENT = 16
_BUSY = "Other downloads are under way. Try again in a moment."

# One that is being written holds a thread of the web server, and the pages need the others.
_turns = threading.BoundedSemaphore(2)
_files: WeakSet[IO[bytes]] = WeakSet()
_files_lock = threading.Lock()


class PageMiddleware(MiddlewareMixin):
    """Gives a `UserError` a page with its sentence."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal(request, error) if isinstance(error, UserError) else None


def refusal(request: HttpRequest, error: UserError) -> HttpResponse:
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


class DownloadMiddleware:
    """Writes a download out in full before any of it is sent.

    waitress blocks a thread that streams to a slow reader once 16 MiB are waiting, and the thread
    would keep its database snapshot too. A file it sends from its event loop, with no thread.
    """

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> Any:
        is_download = "download" in request.GET
        try:
            with _turn() if is_download else nullcontext():
                response = self.get_response(request)
                if response.streaming or is_download or request.path.startswith(API_PREFIX):
                    return _written_out(response)
                return response
        except UserError as error:
            return refusal(request, error)


@contextmanager
def _turn() -> Iterator[None]:
    if not _turns.acquire(timeout=2):
        raise Busy(_BUSY)
    try:
        yield
    finally:
        _turns.release()


def _written_out(response: Any) -> Any:
    pieces, start = iter(response), bytearray()
    for piece in pieces:
        start += piece
        if len(start) > LARGE_BYTES:
            file = _to_file(bytes(start), pieces)
            from_file = FileResponse(file, status=response.status_code)
            for name, value in response.items():
                from_file[name] = value
            return from_file
    if response.streaming:
        response.streaming_content = [bytes(start)]
    return response


def _to_file(start: bytes, rest: Iterable[bytes]) -> IO[bytes]:
    """It has no name, and is gone once the web server closes it."""
    with ExitStack() as on_failure:
        with _files_lock:
            if sum(not each.closed for each in _files) >= MOST_BEING_SENT:
                raise Busy(_BUSY)
            file = on_failure.enter_context(TemporaryFile(dir=settings.DATA_DIR))
            _files.add(file)
        file.write(start)
        for piece in rest:
            file.write(piece)
            if file.tell() > MOST_BYTES:
                raise UserError(
                    f"This download is larger than {MOST_BYTES >> 20} MiB. Choose fewer days or "
                    "outlets, or ask the admin to run `topicsite export`."
                )
        file.seek(0)
        on_failure.pop_all()
    return file
