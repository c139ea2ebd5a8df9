"""Replies are written from each platform's documentation or source; their text is fictional."""

import re

import pytest

from scraping.comments import disqus, hacker_news
from tests.loopback import Answer, in_turn
from tests.sample_pages import (
    DISQUS_EMBED,
    disqus_page,
)

TIME = "2026-03-01T10:00:00"


def outline(thread):
    return [
        (comment.id, comment.parent, comment.text, comment.votes) for comment in thread.comments
    ]


@pytest.fixture
def disqus_api(site, monkeypatch):
    monkeypatch.setattr(disqus, "API", site.url + "/disqus")
    site["/robots.txt"] = "User-agent: *\nDisallow: /disqus"


def test_disqus_is_paged_by_cursor_until_it_has_no_next(site, read, disqus_api):
    site["/disqus"] = in_turn(
        disqus_page(
            {"id": "1", "message": "<p>First</p>"}, {"id": "2", "isDeleted": True}, more=True
        ),
        disqus_page({"id": "3", "parent": 1, "message": "Second"}),
    )
    [thread] = read(DISQUS_EMBED, disqus_key="s3cret").threads
    assert outline(thread) == [("1", None, "First", 2), ("3", "1", "Second", 2)]
    assert (thread.complete, thread.removed) == (True, ("2",))
    assert thread.comments[0].published.isoformat() == TIME + "+00:00"
    wanted = {"forum": "gazette", "thread:ident": "7 a/b", "cursor": "c:1", "api_key": "s3cret"}
    assert site.requests[-1].query.items() >= wanted.items()


def test_disqus_tries_the_address_when_the_identifier_is_unknown(site, read, disqus_api):
    site["/disqus"] = in_turn(Answer({"code": 2, "response": "Invalid"}, 400), disqus_page())
    assert read(DISQUS_EMBED, disqus_key="s3cret").threads[0].complete
    assert site.requests[-1].query["thread:link"] == site.url + "/ferry"


@pytest.mark.parametrize(
    ("code", "status", "message"), [(5, 403, "refused"), (13, 200, "hourly"), (15, 500, "15")]
)
def test_a_disqus_error_is_explained_without_the_key(site, read, disqus_api, code, status, message):
    site["/disqus"] = Answer({"code": code, "response": "Trouble with s3cret"}, status)
    result = read(DISQUS_EMBED, disqus_key="s3cret")
    assert message in str(result.errors[0])
    assert "s3cret" not in repr(result)
    assert not result.threads[0].complete


def test_disqus_without_a_key_says_what_to_set(site, read, disqus_api):
    result = read('<script data-cmp-src="https://gazette.disqus.com/embed.js"></script>')
    assert "TOPICSITE_DISQUS_KEY" in result.notes[0]
    assert (site.requests, result.threads[0].complete) == ([], False)


def guardian_page(site, commentable="true"):
    return (
        f'<script>{{"commentable":{commentable}}}</script>'
        '<gu-island props="{&quot;shortUrlId&quot;:'
        f'&quot;/p/ab1&quot;,&quot;discussionApiUrl&quot;:&quot;{site.url}/d&quot;}}"></gu-island>'
    )


def guardian_comment(number, to=None, **more):
    answers = {"responseTo": {"commentId": str(to)}} if to else {}
    return {"id": number, "body": f"<p>No. {number}</p>", "numRecommends": 1} | answers | more


def guardian_discussion(*comments, pages=1):
    discussion = {"topLevelCommentCount": pages, "comments": list(comments)}
    return {"status": "ok", "pages": pages, "discussion": discussion}


def test_the_guardians_pages_and_long_reply_lists_are_read_with_real_parents(site, read):
    replies = [guardian_comment(2, to=1), guardian_comment(3, to=2)]
    site["/d/discussion/p/ab1"] = in_turn(
        guardian_discussion(
            guardian_comment(1, responses=replies[:1], metaData={"responseCount": 2}), pages=2
        ),
        guardian_discussion(guardian_comment(4, status="blocked"), pages=2),
    )
    site["/d/comment/1"] = {"status": "ok", "comment": {"responses": replies}}
    [thread] = read(guardian_page(site)).threads
    assert outline(thread) == [
        ("1", None, "No. 1", 1),
        ("2", "1", "No. 2", 1),
        ("3", "2", "No. 3", 1),
    ]
    assert (thread.complete, thread.removed) == (True, ("4",))


def test_an_old_guardian_discussion_is_asked_for_unthreaded(site, read):
    refusal = {"status": "error", "errorCode": "DISCUSSION_ONLY_AVAILABLE_IN_LINEAR_FORMAT"}
    site["/d/discussion/p/ab1"] = in_turn(
        Answer(refusal, 400), guardian_discussion(guardian_comment(1))
    )
    assert read(guardian_page(site)).threads[0].complete
    assert site.requests[-1].query["displayThreaded"] == "false"


def test_a_guardian_page_without_comments_is_left_alone(site, read):
    assert read(guardian_page(site, commentable="false")).platforms == []


@pytest.mark.parametrize("topic", ["topicId: 12", "discourseEmbedUrl: 'https://gazette.test/a'"])
def test_discourse_posts_are_fetched_by_id_and_answer_by_number(site, read, topic):
    quote = (
        '<aside class="quote"><div class="title">ada:</div><blockquote>So</blockquote></aside>No'
    )
    posts = {
        100 + n: {"id": 100 + n, "post_number": n, "cooked": quote, "reply_to_post_number": n - 1,
                  "post_type": 3 if n == 44 else 1, "hidden": n == 45,
                  "actions_summary": [{"id": 3, "count": 9}, {"id": 2, "count": 4}]}
        for n in range(1, 46)
    }  # fmt: skip
    site["/embed/comments"] = '<a href="/t/ferry-2026/12/3">Continue</a>'
    site["/t/12.json"] = {
        "post_stream": {"posts": list(posts.values())[:20], "stream": list(posts)}
    }
    site["/t/12/posts.json"] = lambda request: {
        "post_stream": {"posts": [posts[int(n)] for n in re.findall(r"=(\d+)", request.target)]}
    }
    [thread] = read(
        f"<script>DiscourseEmbed = {{discourseUrl: '{site.url}/', {topic}}}</script>"
    ).threads
    assert outline(thread)[0] == ("102", None, "> So\n\nNo", 4)
    assert [comment.parent for comment in thread.comments[1:]] == [str(n) for n in range(102, 143)]
    assert (thread.complete, thread.removed) == (True, ("145",))


@pytest.mark.parametrize(("announced", "complete"), [(2, True), (30, False)])
def test_substack_is_whole_only_if_all_announced_comments_came(site, read, announced, complete):
    reply = {"id": 2, "ancestor_path": "1", "body": "a < b", "reaction_count": 5}
    site["/api/v1/posts/ferry"] = {"id": 9, "comment_count": announced}
    site["/api/v1/post/9/comments"] = {
        "comments": [{"id": 1, "deleted": True, "children": [reply]}]
    }
    [thread] = read("<script>window._preloads = {}</script>", path="/p/ferry").threads
    assert (outline(thread), thread.removed) == ([("2", "1", "a < b", 5)], ("1",))
    assert thread.complete is complete


def test_hacker_news_is_asked_only_on_request_and_only_for_this_address(site, read, monkeypatch):
    monkeypatch.setattr(hacker_news, "API", site.url)
    urls = ["/ferry/?utm_source=hn", "/ferry-two"]
    site["/search"] = {
        "hits": [{"objectID": str(n), "url": site.url + u} for n, u in enumerate(urls)]
    }
    reply = {"id": 6, "text": "&gt; Dear<p>Yes", "author": "bo", "children": []}
    site["/items/0"] = {"id": 0, "children": [{"id": 5, "children": [reply]}]}
    assert (read().threads, site.requests) == ([], [])
    [thread] = read(hacker_news=True).threads
    assert outline(thread) == [("hn-6", "hn-5", "> Dear\n\nYes", None)]
    assert (thread.complete, thread.removed) == (True, ("hn-5",))
    site["/search"] = {"hits": []}
    assert not read(hacker_news=True).threads[0].complete
