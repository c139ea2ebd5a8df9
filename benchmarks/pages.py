"""How fast pages and API lists answer with 10,000 articles and 300,000 comments.

Requests go over loopback to `topicsite serve`, signed in as staff. Then Chromium opens
the article that has 20,000 of the comments.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import httpx
import numpy as np

from benchmarks.common import argument_parser, print_table, timed
from tests.browser.browsers import chromium

PAGE_TARGET_MS, READABLE_TARGET_MS, CHOOSING_TARGET_MS = 150, 1000, 100
# Between clicks, as a person would, so that one click is not timed with the drawing of the last.
PAUSE_MS = 300

READABLE = """async () => {
  await document.fonts.ready;
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now();
}"""
CHOOSE = """(sentence) => new Promise((done) => {
  const start = performance.now();
  const stop = () => done(performance.now() - start);
  const drawn = () => requestAnimationFrame(() => setTimeout(stop));
  document.addEventListener("reader:shown", drawn, { once: true });
  sentence.click();
})"""


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--keep", type=Path, help="build the corpus here once, and reuse it")
    parser.add_argument("--requests", type=int, default=20, help="timed requests for each page")
    parser.add_argument("--only", default="", help="only the addresses that contain this")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        prepare(arguments.data, arguments.keep or Path(scratch))
        from benchmarks.page_addresses import addresses, long_thread_address, staff_cookies

        cookies = staff_cookies()
        with web_server() as site:
            with httpx.Client(
                base_url=site, cookies=cookies, trust_env=False, timeout=300
            ) as client:
                chosen = [address for address in addresses() if arguments.only in address]
                header = ["Address", "First, ms", "Median, ms", "95th percentile, ms", "Target met"]
                print_table(
                    header, (time_page(client, each, arguments.requests) for each in chosen)
                )
            if arguments.only in long_thread_address():
                time_long_thread(site, long_thread_address(), cookies)


def prepare(data: Path, folder: Path) -> None:
    for name in [name for name in os.environ if name.startswith("TOPICSITE_")]:
        if not name.startswith("TOPICSITE_TEST_"):
            del os.environ[name]
    os.environ.update(
        DJANGO_SETTINGS_MODULE="topicsite.settings",
        TOPICSITE_DATA_DIR=str(folder),
        TOPICSITE_ENCODER="none",
    )
    django.setup()
    from benchmarks.large_corpus import build
    from topicsite.corpus.models import Article
    from topicsite.management.base import prepare_database

    prepare_database()
    if not Article.objects.exists():
        print("Building the corpus. With --keep FOLDER this is done only once.", file=sys.stderr)
        build(data)


@contextmanager
def web_server() -> Iterator[str]:
    program = [sys.executable, "-m", "topicsite"]
    serve = [*program, "serve", "--no-workers", "--port", "0"]
    with (
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server,
        subprocess.Popen([*program, "worker", "--queue", "views"]) as worker,
    ):
        try:
            addresses = (re.search(r"http://[\d.:]+", line) for line in server.stdout or ())
            yield next(filter(None, addresses))[0]
        finally:
            server.terminate()
            worker.terminate()


def time_page(client: httpx.Client, address: str, requests: int) -> list[object]:
    def load() -> None:
        while client.get(address).raise_for_status().status_code == httpx.codes.ACCEPTED:
            pass  # A job is computing what the page shows.

    times = [1000 * timed(load)[1] for _ in range(1 + requests)]
    return [f"`{address}`", round(times[0]), *summary(times[1:], PAGE_TARGET_MS)]


def time_long_thread(site: str, address: str, cookies: dict[str, str]) -> None:
    readable, choosing = [], []
    with chromium() as browser:
        for _ in range(5):
            with browser.new_context() as context:  # Each starts with an empty cache.
                context.add_cookies(
                    [{"name": name, "value": value, "url": site} for name, value in cookies.items()]
                )
                page = context.new_page()
                page.goto(site + address)
                readable.append(page.evaluate(READABLE))
                for sentence in page.locator("a.sentence").all()[:8]:
                    page.wait_for_timeout(PAUSE_MS)
                    choosing.append(sentence.evaluate(CHOOSE))
    print_table(
        ["20,000 comments, in Chromium", "Median, ms", "95th percentile, ms", "Target met"],
        [
            ["Readable", *summary(readable, READABLE_TARGET_MS)],
            ["Choosing a sentence", *summary(choosing, CHOOSING_TARGET_MS)],
        ],
    )


def summary(times: list[float], target: int) -> list[object]:
    median, high = np.percentile(times, [50, 95])
    return [round(median), round(high), "yes" if high < target else "no"]


if __name__ == "__main__":
    main()
