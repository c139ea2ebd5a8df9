import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import pytest

from tests.operations.installation import Visitor
from topicsite.demo.servers import SampleSites

pytestmark = pytest.mark.slow

READERS = 20
PAGES = ["/", "/articles/", "/articles/1/", "/search/?q=storm", "/api/comments", "/api/hotspots"]


def read_until(stop, url, first_page):
    answers = Counter()
    with Visitor(url, follow_redirects=True) as reader:
        for path in islice(cycle(PAGES), first_page, None):
            answers[path, reader.get(path).status_code] += 1
            if stop.is_set():
                break
    return answers


def test_twenty_readers_see_no_error_during_a_scrape_and_an_analysis_on_sqlite(install):
    with SampleSites() as sites, ThreadPoolExecutor(READERS) as pool:
        site = install(PUBLIC="true", FETCH_UNTHROTTLED=",".join(sites.hosts))
        site.run("scrape", *sites.homes.values())
        sites.publish_the_rest()
        server = site.serve()

        stop = threading.Event()
        readers = [pool.submit(read_until, stop, server.url, first) for first in range(READERS)]
        try:
            with Visitor(server.url) as admin:
                before = admin.get("/api/comments").json()["count"]
                admin.sign_in(server.password)
                job = admin.submit("/admin/corpus/outlet/rescrape-all/").headers["Location"]
                # The scrape, its analysis, and a part for each outlet.
                assert admin.wait_for_job(job) == ["done"] * (2 + len(sites.homes))
                assert admin.get("/api/comments").json()["count"] > before
                assert admin.get("/api/hotspots").json()["count"] > 0
        finally:
            stop.set()
        answers = sum((reader.result() for reader in readers), Counter())

    assert set(answers) == {(path, 200) for path in PAGES}
    assert "locked" not in server.output() and "ERROR" not in server.output()
