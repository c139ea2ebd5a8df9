"""Coral, OpenWeb and Viafoura. Replies follow each one's schema, docs or clients; their text is
fictional and model-written.
"""

import json

import pytest

from scraping.comments import openweb, viafoura
from tests.loopback import Answer, in_turn, redirect
from tests.scraping.comments.test_apis import outline

STORY = {"id": "s1", "url": "https://gazette.test/ferry", "commentCounts": {"totalPublished": 2}}


def coral_comment(number, parent=None, **more):
    return {
        "id": f"c{number}", "body": f"<div>No. {number}</div>", "status": "NONE", "deleted": False,
        "createdAt": "2026-03-01T10:00:00.000Z", "author": {"username": "ada"},
        "parent": parent and {"id": f"c{parent}"}, "actionCounts": {"reaction": {"total": 3}},
    } | more  # fmt: skip


def coral_page(*nodes, cursor=None):
    info = {"hasNextPage": bool(cursor), "endCursor": cursor or "last"}
    return {"data": {"comments": {"nodes": list(nodes), "pageInfo": info}}}


@pytest.fixture
def read_coral(site, new_site, read):
    """Coral is on `site`, and the page names another server as its own."""
    named = new_site()

    def read_coral(*answers):
        site["/api/graphql"] = in_turn(*answers)
        embed = (
            f"<script>Coral.createStreamEmbed({{rootURL: '{named.url}', storyID: '7'}})</script>"
        )
        result = read(embed, coral_url=site.url + "/", coral_token="s3cret")
        assert named.requests == []
        assert "s3cret" not in repr(result)
        return result

    return read_coral


def test_coral_gives_replies_and_nothing_that_only_moderators_see(site, read_coral):
    [thread] = read_coral(
        {"data": {"story": None}},
        {"data": {"story": STORY}},
        coral_page(coral_comment(1), coral_comment(2, status="REJECTED"), cursor="next"),
        coral_page(
            coral_comment(3, parent=1, status="APPROVED", author=None),
            coral_comment(4, status="PREMOD"),
            coral_comment(5, deleted=True, body=None),
        ),
    ).threads
    assert outline(thread) == [("c1", None, "No. 1", 3), ("c3", "c1", "No. 3", 3)]
    assert (thread.complete, thread.removed) == (True, ("c2", "c4", "c5"))
    assert [json.loads(request.body)["variables"] for request in site.requests] == [
        {"id": "7"}, {"url": site.url + "/ferry"},
        {"story": "s1", "after": None}, {"story": "s1", "after": "next"},
    ]  # fmt: skip
    assert {request.headers["Authorization"] for request in site.requests} == {"Bearer s3cret"}


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer({"error": {"code": "RAW_QUERY_NOT_AUTHORIZED"}}, 400), "token in the outlet's"),
        ({"errors": [{"extensions": {"code": "USER_NOT_ENTITLED"}}]}, "token in the outlet's"),
        (Answer("Bad token s3cret", 401), "token in the outlet's"),
        ({"errors": [{"message": "s3cret"}], "data": None}, "answered with an error"),
        (redirect("/elsewhere", 307), "Check Coral's address"),
        (coral_page(), "than were announced"),
        (coral_page(coral_comment(1), cursor="same"), "same page again"),
    ],
)
def test_corals_trouble_is_explained_and_removes_nothing(site, read_coral, answer, said):
    result = read_coral({"data": {"story": STORY}}, answer)
    assert said in str([*result.errors, *result.notes][0])
    assert (result.threads[0].complete, site.asked("/elsewhere")) == (False, [])


LAUNCHER = (
    '<script data-spotim-module="spotim-launcher" data-post-id="41" '
    'src="https://launcher.spot.im/spot/sp_Ab1"></script>'
)
SCRIPTED = "<script>var spotId='sp_Ab1';var postId='41';load('https://launcher.spot.im/bundle.js')</script>"


def event(kind, key, **message):
    return {"type": kind, "message": {"id": f"sp_Ab1_41_{key}", **message}}


@pytest.mark.parametrize("embed", [LAUNCHER, SCRIPTED])
def test_openwebs_events_are_replayed(site, read, monkeypatch, embed):
    monkeypatch.setattr(openweb, "API", site.url + "/export")
    written = "2026-03-01 10:00:00 +0000"
    site["/export"] = {
        "events": [
            event("comment-created", "c_a", content="x<y", user_id="u_1", written_at=written),
            event("reply-created", "c_a_r_b", content="<p>Yes &amp; no</p>", nick_name="Guest"),
            event("comment-created", "c_ab", content="Spam"),
            event("comment-deleted", "c_ab"),
        ],
        "users": {"u_1": {"user_name": "ada", "display_name": "Ada Quill"}},
    }
    [thread] = read(embed, openweb_token="s3cret").threads
    assert outline(thread) == [
        ("sp_Ab1_41_c_a", None, "x<y", None),
        ("sp_Ab1_41_c_a_r_b", "sp_Ab1_41_c_a", "Yes & no", None),
    ]
    assert [comment.author for comment in thread.comments] == ["Ada Quill", "Guest"]
    assert thread.comments[0].published.isoformat() == "2026-03-01T10:00:00+00:00"
    assert (thread.complete, thread.removed) == (True, ("sp_Ab1_41_c_ab",))
    wanted = {"spot_id": "sp_Ab1", "post_id": "41", "etag": "0", "token": "s3cret"}
    assert [request.query for request in site.requests] == [wanted]


def test_openweb_deletes_replies_with_their_comment_and_forgets_names(site, read, monkeypatch):
    monkeypatch.setattr(openweb, "API", site.url + "/export")
    keys = ("c_a", "c_a_r_1", "c_b", "c_b_r_2")
    site["/export"] = {
        "events": [
            *(event("comment-created", key, content="Yes", nick_name="Ada") for key in keys),
            event("comment-deleted", "c_a"),
            event("comment-soft-deleted", "c_b"),
            event("reply-anonymous", "c_b_r_2"),
        ]
    }
    [thread] = read(LAUNCHER, openweb_token="s3cret").threads
    assert [(one.id, one.author) for one in thread.comments] == [("sp_Ab1_41_c_b_r_2", "")]


@pytest.mark.parametrize(
    ("answer", "said"), [(Answer("s3cret", 401), "was refused"), (redirect("/on?s3cret"), "302")]
)
def test_openwebs_token_goes_no_further(site, read, monkeypatch, answer, said):
    monkeypatch.setattr(openweb, "API", site.url + "/export")
    site["/export"] = answer
    result = read(LAUNCHER, openweb_token="s3cret")
    assert said in str(result.errors[0])
    assert ("s3cret" in repr(result), len(site.requests)) == (False, 1)


def test_an_openweb_export_without_events_removes_nothing(site, read, monkeypatch):
    monkeypatch.setattr(openweb, "API", site.url + "/export")
    site["/export"] = {"events": []}
    result = read(LAUNCHER, openweb_token="s3cret")
    assert (result.threads[0].complete, result.errors) == (False, [])


def test_openwebs_teasers_are_no_comments(read):
    assert read('<div data-spotim-module="recirculation"></div>').platforms == []


def viafoura_page(*items, more=False):
    shared = {
        "state": "visible",
        "date_created": 1772359200000,
        "actor_uuid": "u",
        "total_likes": 2,
    }
    contents = [
        shared | {"content_uuid": own, "parent_uuid": parent, "content": f"No. {own}"} | fields
        for own, parent, fields in items
    ]
    return {"contents": contents, "more_available": more}


@pytest.mark.parametrize(("announced", "complete"), [(4, True), (5, False)])
def test_viafouras_pages_and_long_reply_lists_are_read(
    site, read, monkeypatch, announced, complete
):
    monkeypatch.setattr(viafoura, "SITES", site.url + "/sites")
    monkeypatch.setattr(viafoura, "API", site.url)
    site["/sites/127.0.0.1"] = {"uuid": "site"}
    site["/site/contentcontainer/id?container_id=41"] = {
        "content_container_uuid": "root",
        "total_visible_content": announced,
    }
    site["/site/root/comments"] = in_turn(
        viafoura_page(("a", "root", {"total_replies": 2}), ("b", "a", {}), more=True),
        viafoura_page(("d", "root", {"state": "spam", "total_replies": 1}), ("e", "d", {})),
    )
    site["/site/root/comments/a"] = viafoura_page(("b", "a", {}), ("c", "b", {}))
    [thread] = read(head='<meta name="vf:container_id" content="41">').threads
    assert outline(thread) == [
        (own, parent, f"No. {own}", 2)
        for own, parent in [("a", None), ("b", "a"), ("e", "d"), ("c", "b")]
    ]
    assert thread.comments[0].published.isoformat() == "2026-03-01T10:00:00+00:00"
    assert (thread.complete, thread.removed) == (complete, ("d",))
    assert site.asked("/site/root/comments")[1].query["starting_from"] == "a"
