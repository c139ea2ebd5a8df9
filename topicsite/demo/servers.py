"""Serves the sample outlets on loopback, each on a port of its own."""

from collections.abc import Mapping
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from threading import Thread
from typing import Any, Self

from topicsite.demo.sample import SampleOutlet, sample_outlets
from topicsite.demo.site import Site

_LOOPBACK = "127.0.0.1"


class SampleSites:
    """The sites run within a `with` block. They hold some news back until `publish_the_rest`."""

    def __init__(
        self, last_day: date | None = None, ports: Mapping[str, int] | None = None
    ) -> None:
        """`ports` are the preferred ones, by outlet name. If one is taken, any free one does."""
        self._last_day = last_day
        self._servers = {
            outlet.name: _listen(outlet, (ports or {}).get(outlet.name, 0))
            for outlet in sample_outlets(last_day, held_back=False)
        }

    def __enter__(self) -> Self:
        for server in self._servers.values():
            Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        for server in self._servers.values():
            server.shutdown()
            server.server_close()

    @property
    def homes(self) -> dict[str, str]:
        """Each outlet's home page, by its name."""
        return {name: server.home for name, server in self._servers.items()}

    @property
    def hosts(self) -> list[str]:
        """For the setting FETCH_UNTHROTTLED."""
        return [f"{_LOOPBACK}:{server.server_address[1]}" for server in self._servers.values()]

    def publish_the_rest(self) -> None:
        for outlet in sample_outlets(self._last_day):
            server = self._servers[outlet.name]
            server.site = Site(outlet, server.home)


class _Server(ThreadingHTTPServer):
    def __init__(self, outlet: SampleOutlet, port: int) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.home = f"http://{_LOOPBACK}:{self.server_address[1]}/"
        self.site = Site(outlet, self.home)

    def server_bind(self) -> None:
        # Not HTTPServer's, whose look-up of the host's name can take seconds without a network.
        TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        response = self.server.site.respond(self.path)
        self.send_response(response.status_code)
        for name, value in [*response.items(), ("Content-Length", str(len(response.content)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.content)

    def log_message(self, *args: Any) -> None:
        """The terminal belongs to the demo's own progress."""


def _listen(outlet: SampleOutlet, port: int) -> _Server:
    try:
        return _Server(outlet, port)
    except OSError:
        return _Server(outlet, 0)
