"""Against a real Ghost: `.ci/ghost run pytest -m slow THIS_FILE`.

All posts and comments are fictional and model-written.
"""

import os
import sqlite3
from contextlib import closing
from uuid import uuid4

import httpx
import pytest

from tests.sample_pages import as_html, paragraphs
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.crawling.sources import scrape_status
from topicsite.corpus.models import Article, Comment

URL = os.environ.get("TOPICSITE_TEST_GHOST_URL", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db,
    pytest.mark.skipif(not URL, reason="needs .ci/ghost"),
]


@pytest.fixture
def admin():
    """Calls the Admin API as the site's owner."""
    with httpx.Client(
        base_url=f"{URL}/ghost/api/admin/", headers={"Origin": URL}, timeout=60, trust_env=False
    ) as client:

        def call(method, route, kind, **fields):
            return (
                client.request(method, route, json={kind: [fields]})
                .raise_for_status()
                .json()[kind][0]
            )

        owner = {"name": "Editor", "email": "editor@example.org", "password": uuid4().hex}
        setup = {"setup": [owner | {"blogTitle": "Harbour Post"}]}
        client.post("authentication/setup/", json=setup).raise_for_status()
        client.post("session/", json=owner | {"username": owner["email"]}).raise_for_status()
        call("PUT", "settings/", "settings", key="comments_enabled", value="all")
        yield call


def insert(table, rows):
    """Straight into the database: a member signs in by e-mail, which this site cannot send."""
    times = dict.fromkeys(("created_at", "updated_at"), "2026-03-01 10:00:00")
    rows = [row | times for row in rows]
    with (
        closing(sqlite3.connect(os.environ["TOPICSITE_TEST_GHOST_DATABASE"])) as database,
        database,
    ):
        values = ", ".join(f":{name}" for name in rows[0])
        database.executemany(f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({values})", rows)


def key(number):
    return None if number is None else f"{number:024x}"


def test_a_ghost_site_is_read_whole_and_follows_its_moderation(admin):
    texts = {f"Harbour notes {n}": paragraphs(n, 4) for n in range(3)}
    for title, text in texts.items():
        post = admin(
            "POST",
            "posts/?source=html",
            "posts",
            title=title,
            html=as_html(text),
            status="published",
        )
    member = admin("POST", "members/", "members", name="Ada Quill", email="ada@example.org")
    # 120 at the top level, all of one second. The first has 110 replies, which answer each other.
    answers = dict.fromkeys(range(120)) | {120: 0} | {n: n - 1 for n in range(121, 230)}
    insert(
        "comments",
        [
            {"id": key(n), "post_id": post["id"], "member_id": member["id"],
             "parent_id": key(None if to is None else 0), "in_reply_to_id": key(to or None),
             "html": f"<blockquote>Fares</blockquote><p>Remark {n} &amp; café</p>"}
            for n, to in answers.items()
        ],
    )  # fmt: skip
    insert("comment_likes", [{"id": key(1), "comment_id": key(125), "member_id": member["id"]}])

    report = scrape_url(URL)
    stored = dict(Article.objects.filter(title__in=texts).values_list("title", "text"))
    assert stored == {title: "\n\n".join(text) for title, text in texts.items()}
    assert (report.failed, scrape_status(report.outlet).notes) == (0, [])
    parents = dict(Comment.objects.values_list("source_id", "parent_source_id"))
    assert parents == {key(n): key(to) or "" for n, to in answers.items()}
    liked = Comment.objects.get(votes=1)
    assert liked.text == "> Fares\n\nRemark 125 & café"
    assert liked.published.isoformat() == "2026-03-01T10:00:00+00:00"

    for number in (0, 7, 125, 229):
        admin("PUT", f"comments/{key(number)}/", "comments", id=key(number), status="hidden")
    again = scrape_outlet(report.outlet)
    assert (again.new, again.new_comments, again.changed_comments, again.removed_comments) == (
        0,
        0,
        0,
        4,
    )
