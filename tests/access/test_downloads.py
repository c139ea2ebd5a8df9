"""Slow visitors against the real web server."""

import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
from django.db import connection
from django.http import HttpResponse
from django.urls import path
from protego import Protego
from waitress import wasyncore

from tests.workers import wait_until
from topicsite import server as serving
from topicsite import urls
from topicsite.access import downloads
from topicsite.dashboard.common.downloads import requested_download

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.urls(__name__)]

ROWS = 24_000  # Of 1 kB: more than waitress and the kernel buffer together.
TABLE, CALL = "/table?download=table.csv", "/api/large"
written_in_snapshot = []
may_finish = threading.Event()


def table(request):
    def rows():
        yield from ({"text": "x" * 1000} for _ in range(ROWS))
        written_in_snapshot.append(connection.in_atomic_block)
        may_finish.wait()

    return requested_download(request, "table", ["text"], rows())


urlpatterns = [
    path("table", table),
    path("api/large", lambda request: HttpResponse(b"x" * 1000 * ROWS)),
    *urls.urlpatterns,
]


@pytest.fixture(autouse=True)
def public(settings):
    settings.PUBLIC = True
    written_in_snapshot.clear()
    may_finish.set()


@pytest.fixture
def site(monkeypatch, request):
    monkeypatch.setattr(serving, "STALLED_SECONDS", getattr(request, "param", 120))
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    server = serving._listen(serving.LOOPBACK, 0)
    loop = threading.Thread(target=server.run)
    loop.start()
    address = f"http://{serving.LOOPBACK}:{server.effective_port}"
    with httpx.Client(base_url=address, timeout=30, trust_env=False) as client:
        yield client
    may_finish.set()
    server.task_dispatcher.shutdown(timeout=60)
    server.trigger.pull_trigger(lambda: close(server))
    loop.join()


def close(server):
    # Only `handle_close` closes an unsent file. Left to the garbage collector, that would end
    # its request in some later test, and close the database connection in mid-transaction.
    for channel in list(server.active_channels.values()):
        channel.handle_close()
    wasyncore.close_all(server._map)


def ask(site, address):
    visitor = socket.create_connection((site.base_url.host, site.base_url.port), timeout=30)
    visitor.sendall(f"GET {address} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return visitor


def stall(site, address):
    """A visitor who reads the status and no more."""
    visitor = ask(site, address)
    assert visitor.recv(12) == b"HTTP/1.1 200"
    return visitor


def test_slow_downloads_hold_no_thread_or_snapshot_and_are_bounded(site, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BEING_SENT", serving.WEB_THREADS + 1)
    with ExitStack() as visitors:
        for address in [TABLE] * serving.WEB_THREADS + [CALL]:
            visitors.enter_context(stall(site, address))
        assert written_in_snapshot == [True] * serving.WEB_THREADS
        assert site.get("/health/").json()["database"] == "ok"
        assert site.get("/articles/?download=articles.csv").status_code == 200

        page, call = site.get(TABLE), site.get(CALL)
        assert (page.status_code, call.status_code) == (429, 429)
        assert call.json()["detail"] in page.text
    whole = wait_until(lambda: (answer := site.get(TABLE)).is_success and answer)
    assert len(whole.text.splitlines()) == ROWS + 1
    assert whole.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert whole.headers["Content-Disposition"] == 'attachment; filename="table.csv"'


def test_a_file_left_open_by_one_server_takes_no_place_in_another(site, client, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BEING_SENT", 1)
    with stall(site, CALL):
        assert site.get(CALL).status_code == 429
        assert len(client.get(CALL).getvalue()) == 1000 * ROWS


def test_only_two_downloads_are_written_at_once(site):
    may_finish.clear()
    with ask(site, TABLE), ask(site, TABLE):
        wait_until(lambda: len(written_in_snapshot) == 2)
        assert site.get(TABLE).status_code == 429
        assert site.get("/articles/").status_code == 200


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="needs Linux")
@pytest.mark.parametrize("site", [1], indirect=True)
def test_a_visitor_who_has_stopped_reading_loses_their_place(site, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BEING_SENT", 1)
    with stall(site, CALL):
        wait_until(lambda: site.get(CALL).is_success, seconds=30)


def test_a_download_past_the_limit_is_refused_rather_than_cut(client, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BYTES", 2 * 2**20)
    refused = client.get(TABLE)
    assert refused.status_code == 400
    assert "larger than 2 MiB" in refused.text


def test_crawlers_may_read_the_plain_pages_of_a_public_site_only(client, settings):
    plain = ["/", "/articles/", "/articles/1/", "/stories/1/", "/topics/1/"]
    costly = ["/articles/1/?download=comments.csv", "/articles/comments/1/related/"]
    costly += ["/topics/graph/", "/compare/outlets/1/topics/", "/api/comparison"]

    def allowed():
        robots = Protego.parse(client.get("/robots.txt").text)
        return [each for each in plain + costly if robots.can_fetch(each, "AnyBot")]

    assert allowed() == plain
    settings.PUBLIC = False
    assert allowed() == []
