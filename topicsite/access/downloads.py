"""Limits on downloads and large API answers, so that they cannot crowd out the pages."""

import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any
from weakref import WeakSet

from django.conf import settings
from django.http import FileResponse, HttpRequest

from topicsite.access.middleware import API_PREFIX, user_error
from topicsite.support.errors import Busy, UserError

LARGE_BYTES = 2**20
MOST_BYTES = 256 * 2**20
# A download that is being written holds one of the web server's threads.
MOST_BEING_WRITTEN = 2
# A file that is being sent holds disk space, and one of waitress's 100 connections.
MOST_BEING_SENT = 16
_BUSY = "Other downloads are under way. Try again in a moment."


class DownloadMiddleware:
    """Writes a download out in full before any of it is sent. Each server counts its own.

    waitress blocks a thread that streams to a slow reader once 16 MiB are waiting, and the thread
    would keep its database snapshot too. It sends a file from its event loop, with no thread.
    """

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response
        self._writers = threading.BoundedSemaphore(MOST_BEING_WRITTEN)
        self._files: WeakSet[IO[bytes]] = WeakSet()
        self._files_lock = threading.Lock()

    def __call__(self, request: HttpRequest) -> Any:
        is_download = "download" in request.GET
        if is_download and not self._writers.acquire(timeout=2):
            return user_error(request, Busy(_BUSY))
        try:
            response = self.get_response(request)
            if response.streaming or is_download or request.path.startswith(API_PREFIX):
                return self._buffered(response)
            return response
        except UserError as error:
            return user_error(request, error)
        finally:
            if is_download:
                self._writers.release()

    def _buffered(self, response: Any) -> Any:
        pieces, start = iter(response), bytearray()
        for piece in pieces:
            start += piece
            if len(start) > LARGE_BYTES:
                file = self._spool(bytes(start), pieces)
                from_file = FileResponse(file, status=response.status_code)
                for name, value in response.items():
                    from_file[name] = value
                return from_file
        if response.streaming:
            response.streaming_content = [bytes(start)]
        return response

    def _spool(self, start: bytes, rest: Iterable[bytes]) -> IO[bytes]:
        """To a file that has no name, and is gone once the web server closes it."""
        with ExitStack() as on_failure:
            with self._files_lock:
                if sum(not each.closed for each in self._files) >= MOST_BEING_SENT:
                    raise Busy(_BUSY)
                file = on_failure.enter_context(TemporaryFile(dir=settings.DATA_DIR))
                self._files.add(file)
            file.write(start)
            for piece in rest:
                file.write(piece)
                if file.tell() > MOST_BYTES:
                    raise UserError(
                        f"This download is larger than {MOST_BYTES >> 20} MiB. Choose fewer days "
                        "or outlets, or ask the admin to run `topicsite export`."
                    )
            file.seek(0)
            on_failure.pop_all()
        return file
