import pytest

from scraping.fetching.fetcher import Fetcher
from tests.loopback import QUICK, lookups, new_site, site  # noqa: F401


@pytest.fixture
def fetcher():
    with Fetcher(allow=["127.0.0.1"], limits=QUICK) as fetcher:
        yield fetcher
