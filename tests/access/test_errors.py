import errno

import pytest
from django.test import Client
from django.urls import path

from topicsite import urls
from topicsite.support.outages import DISK_FULL

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]


def full_disk(request):
    raise OSError(errno.ENOSPC, "No space left on device")


def fault(request):
    raise ValueError("a private detail")


handler400, handler500 = urls.handler400, urls.handler500
urlpatterns = [path("full", full_disk), path("api/full", full_disk), path("fault", fault)]
urlpatterns += urls.urlpatterns


@pytest.fixture
def visitor(settings):
    settings.PUBLIC = True
    return Client(raise_request_exception=False)


def test_an_outage_is_named_on_a_page_and_in_the_api(visitor):
    page, call = visitor.get("/full"), visitor.get("/api/full")
    assert (page.status_code, call.status_code) == (503, 503)
    assert DISK_FULL in page.text
    assert call.json() == {"detail": DISK_FULL}


def test_a_fault_gives_nothing_away(visitor):
    page = visitor.get("/fault")
    assert page.status_code == 500
    assert "private detail" not in page.text


def test_an_unknown_host_name_is_refused_with_the_setting_to_change(visitor):
    page = visitor.get("/", headers={"Host": "elsewhere.example"})
    assert page.status_code == 400
    assert "TOPICSITE_URL" in page.text


def test_a_body_past_the_limit_is_refused_with_the_limit(visitor, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    page = visitor.post("/account/sign-in/", {"username": "x" * 2**21})
    assert page.status_code == 413
    assert "larger than 1 MiB" in page.text
