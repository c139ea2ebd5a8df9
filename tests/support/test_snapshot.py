from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import Error, connection
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path

from topicsite.corpus.models import Outlet
from topicsite.support.snapshot import snapshot, without_snapshot

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.urls(__name__)]


def counts_around_a_write():
    """Another connection commits in between. It would wait for ever on a reader's write lock."""

    def write():
        Outlet.objects.create(name="new")
        connection.close()

    yield Outlet.objects.count()
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(write).result()
    yield Outlet.objects.count()


def page(request):
    return JsonResponse(list(counts_around_a_write()), safe=False)


urlpatterns = [
    path("page", page),
    path("download", lambda request: StreamingHttpResponse(counts_around_a_write())),
    path("loose", without_snapshot(lambda request: page(request))),
]


@pytest.fixture(autouse=True)
def public(settings):
    settings.PUBLIC = True


def test_a_page_sees_one_instant_and_holds_up_no_writer(client):
    assert client.get("/page").json() == [0, 0]
    assert Outlet.objects.count() == 1


def test_a_streamed_download_sees_one_instant(client):
    assert client.get("/download").getvalue() == b"00"


def test_a_view_that_opts_out_sees_the_write(client):
    assert client.get("/loose").json() == [0, 1]


def test_a_write_inside_a_snapshot_fails_and_leaves_the_connection_writable():
    with pytest.raises(Error, match=r"read.?only"), snapshot():
        Outlet.objects.create(name="inside")
    Outlet.objects.create(name="after")
    assert Outlet.objects.get().name == "after"
