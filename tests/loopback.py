"""A web server on loopback whose answers a test writes, and pages for it to serve.

All text here is fictional and model-written.
"""

import json
import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from scraping.fetching.fetcher import Limits

QUICK = Limits(seconds=5, backoff=0.001, gap=0)


@dataclass
class Answer:
    body: str | bytes | dict | list = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    target: str
    headers: object
    at: float
    connection: object
    body: bytes = b""

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.target).query).items()}


class Site:
    """`site[path]` is a body, an `Answer`, or a function from a `Request` to either.

    A function that writes to `request.connection` itself returns None.
    """

    def __init__(self, ssl_context=None):
        self.routes, self.requests = {}, []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *arguments: None
        if ssl_context:
            self._server.socket = ssl_context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if ssl_context else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def __setitem__(self, path, answer):
        self.routes[path] = answer

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        request = Request(self.path, self.headers, time.monotonic(), self.connection)
        request.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        site.requests.append(request)
        answer = site.routes.get(request.target, site.routes.get(request.path, Answer(status=404)))
        with suppress(OSError):
            answer = answer(request) if callable(answer) else answer
            if answer is not None:
                self._send(answer if isinstance(answer, Answer) else Answer(answer))

    def do_POST(self):
        self.do_GET()

    def _send(self, answer):
        body, headers = answer.body, {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        body = body.encode() if isinstance(body, str) else body
        headers |= answer.headers
        unchanged = "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]
        self.send_response(304 if unchanged else answer.status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if unchanged else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def new_site():
    sites = []

    def start(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """A resolver that knows only loopback, so no test can connect anywhere else.

    Names under `.test` resolve to loopback. The list holds every name that was looked up.
    """
    real, names = socket.getaddrinfo, []

    def resolve(host, port, *arguments, **options):
        names.append(host)
        if host not in ("127.0.0.1", "localhost") and not str(host).endswith(".test"):
            raise socket.gaierror(socket.EAI_NONAME, "Tests know no such name")
        return real("127.0.0.1", port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


def endless(site, opening=b"", drip=b""):
    """An answer that sends `opening`, then `drip` again and again for as long as the site is up."""

    def answer(request):
        request.connection.sendall(opening)
        while not site.closing.wait(0.02):
            request.connection.sendall(drip)

    return answer


def in_turn(*answers):
    """An answer that changes with each request, and then stays at the last."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def make_certificate(folder, names):
    """A self-signed one, as `fullchain.pem` and `privkey.pem`. Gives a server's context for it."""
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        f"-keyout privkey.pem -out fullchain.pem -subj /CN=test -addext subjectAltName={names}"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "fullchain.pem", folder / "privkey.pem")
    return context
