"""Replies are written from each platform's documentation or source; their text is fictional."""

import json
import re

import pytest

from scraping import wordpress
from scraping.comments import bluesky, disqus, hacker_news
from scraping.discovery.entries import Window
from scraping.discovery.listings import read_listing
from tests.loopback import Answer, in_turn
from tests.sample_pages import (
    DISQUS_EMBED,
    disqus_page,
    page,
    wordpress_collection,
    wordpress_comment,
    wordpress_head,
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
    wanted = {"forum": "gazette", "thread:ident": "7 a/b", "cursor": "c:1", "api_secret": "s3cret"}
    assert site.requests[-1].query.items() >= wanted.items()


def test_disqus_tries_the_address_when_the_identifier_is_unknown(site, read, disqus_api):
    site["/disqus"] = in_turn(Answer({"code": 2, "response": "Invalid"}, 400), disqus_page())
    assert read(DISQUS_EMBED, disqus_key="s3cret").threads[0].complete
    assert site.requests[-1].query["thread:link"] == site.url + "/ferry"


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        (5, 403, "refused"),
        (11, 400, "secret key"),
        (13, 200, "hourly"),
        (14, 400, "account"),
        (15, 500, "15"),
    ],
)
def test_a_disqus_error_is_explained_without_the_key(site, read, disqus_api, code, status, message):
    site["/disqus"] = Answer({"code": code, "response": "Trouble with s3cret"}, status)
    result = read(DISQUS_EMBED, disqus_key="s3cret")
    assert message in str(result.errors[0])
    assert result.errors[0].temporary is (code > 11)
    assert "s3cret" not in repr(result)
    assert not result.threads[0].complete


def test_a_public_disqus_key_is_sent_as_one(site, read, disqus_api):
    site["/disqus"] = lambda request: (
        disqus_page() if "api_key" in request.query else Answer({"code": 5}, 403)
    )
    assert read(DISQUS_EMBED, disqus_key="public").threads[0].complete


@pytest.mark.parametrize(
    ("script", "thread"),
    [
        ("""s.src = '//' + "gazette" + '.disqus.com/embed.js'""", {}),
        ("s.src = 'https://disqus.com/forums/gazette/embed.js'", {}),
        (
            r'{"disqus":{"domain":"gazette","url":"https:\/\/gazette.test\/node\/7"}}',
            {"thread:link": "https://gazette.test/node/7"},
        ),
        (r'{"disqus":{"domain":"gazette","identifier":"node\/7"}}', {"thread:ident": "node/7"}),
        ("disqus_shortname='gazette'; this.page.url = 'https://a.test' + location.pathname", {}),
        ("disqus_shortname='gazette'; this.page.url = 'https://a.test/blog' + path", {}),
        ("disqus_shortname='gazette'; this.page.url = 'https://a.test/'", {}),
        ("disqus_shortname='gazette'; this.page.identifier = 'post-' + id", {}),
    ],
)
def test_disqus_is_asked_for_the_pages_own_thread(site, read, disqus_api, script, thread):
    site["/disqus"] = disqus_page()
    read(f"<script>{script}</script>", disqus_key="s3cret")
    wanted = {"forum": "gazette"} | (thread or {"thread:link": site.url + "/ferry"})
    assert site.requests[0].query.items() >= wanted.items()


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


@pytest.mark.parametrize("by_script", [False, True])
def test_discourses_wordpress_plugin_leads_to_the_whole_topic(site, read, by_script):
    markup = f"""<div class="comments-area discourse-comments-area"><ol><li class="comment">
    <a href="{site.url}/t/another/99">See also</a></li></ol><h3 class="comment-reply-title">
    <a href="{site.url}/forum/t/ferry-2026/12">forum</a></h3></div>"""
    site["/wp-json/wp/v2/comments"] = []
    site["/wp-json/wp-discourse/v1/discourse-comments?post_id=7"] = json.dumps(markup)
    posts = [{"id": 100 + n, "post_number": n, "cooked": f"No. {n}"} for n in (1, 2)]
    site["/forum/t/12.json"] = {"post_stream": {"posts": posts, "stream": [101, 102]}}
    holder = '<div id="wpdc-comments" data-post-id="7"></div>'
    own, forum = read(holder if by_script else markup, head=wordpress_head(7)).threads
    assert (own.comments, outline(forum), forum.complete) == ((), [("102", None, "No. 2", 0)], True)


@pytest.mark.parametrize("names_api", [False, True])
def test_a_site_at_wordpress_com_is_read_through_its_hosts_api(
    site, new_site, read, fetcher, monkeypatch, names_api
):
    api = new_site()
    monkeypatch.setattr(wordpress, "HOSTED_API", api.url)
    name, head = site.host, '<meta name="generator" content="WordPress.com">'
    if names_api:
        name = "gazette.test"
        head = f'<link rel="https://api.w.org/" href="{api.url}/wp-json/?rest_route=/sites/{name}">'
    posts = [{"id": 7, "link": site.url + "/ferry"}]
    api[f"/wp/v2/sites/{name}/posts"] = Answer(posts, headers={"X-WP-TotalPages": 1})
    api[f"/wp/v2/sites/{name}/comments"] = lambda r: wordpress_collection(r, [wordpress_comment(1)])
    [thread] = read(head=head).threads
    assert (outline(thread), thread.complete) == ([("1", None, "Remark number 1.", None)], True)

    site["/"] = page("", head)
    listed = read_listing(read_listing(site.url, fetcher, Window()).guessed[0], fetcher, Window())
    assert (listed.site_url, listed.entries[0].url) == (site.url + "/", site.url + "/ferry")


def test_wordpress_coms_robots_rules_hold_and_the_page_stands_in(new_site, read, monkeypatch):
    api = new_site()
    monkeypatch.setattr(wordpress, "HOSTED_API", api.url)
    api["/robots.txt"] = "User-agent: *\nDisallow: /"
    said = '<li class="comment depth-1" id="comment-1"><cite class="fn">Ada</cite><p>Too dear.</p>'
    result = read(said, head='<meta name="generator" content="WordPress.com">')
    assert (outline(result.threads[0]), result.errors) == ([("1", None, "Too dear.", None)], [])
    assert api.requests == api.asked("/robots.txt")


@pytest.mark.parametrize("fails", [False, True])
def test_an_older_ghost_is_asked_for_the_replies_that_it_leaves_out(site, read, fails):
    def listing(*ids, **more):
        shared = {"status": "published", "html": "Yes", "member": None, "created_at": TIME + "Z"}
        comments = [shared | {"id": i, "count": {"likes": 1, "replies": 2}} | more for i in ids]
        return {"comments": comments, "meta": {"pagination": {"pages": 1, "total": len(ids)}}}

    site["/blog/members/api/comments/post/p/"] = listing("a", replies=listing("b")["comments"])
    site["/blog/members/api/comments/a/replies/"] = (
        Answer(status=500) if fails else listing("b", "c")
    )
    [thread] = read('<script data-ghost-comments="/blog/" data-post-id="p"></script>').threads
    whole = [("a", None, "Yes", 1), ("b", "a", "Yes", 1), ("c", "a", "Yes", 1)]
    assert (outline(thread), thread.complete) == ((whole[:2], False) if fails else (whole, True))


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


def bluesky_post(number, text, link, **more):
    record = {
        "text": text,
        "createdAt": TIME + "Z",
        "embed": {"external": {"uri": link, "title": "Fares rise"}},
    }
    return {
        "uri": f"at://did:plc:a/p/{number}",
        "author": {"handle": "ada.test"},
        "record": record,
        "replyCount": 0,
    } | more


def test_bluesky_keeps_the_first_page_of_a_search_that_refuses_the_second(site, read, monkeypatch):
    monkeypatch.setattr(bluesky, "API", site.url)
    link = site.url + "/ferry?utm_source=bluesky"
    first, hidden = bluesky_post(1, "Too dear.", link, replyCount=1), bluesky_post(2, "Rude.", "")
    others = [bluesky_post(3, "Fares rise!", link), bluesky_post(4, "Other", site.url + "/ferry-2")]
    site["/app.bsky.feed.searchPosts"] = in_turn(
        {"posts": [first, *others], "cursor": "100"}, Answer(status=403)
    )
    site["/app.bsky.feed.getPostThread"] = {
        "thread": {"post": first, "replies": [{"post": hidden}, {"blocked": True}]},
        "threadgate": {"record": {"hiddenReplies": [hidden["uri"]]}},
    }
    result = read(bluesky=True)
    [thread] = result.threads
    assert ([comment.text for comment in thread.comments], len(thread.removed)) == (
        ["Too dear."],
        1,
    )
    assert (thread.complete, result.errors) == (False, [])
    assert "only the newest" in result.notes[0]
    assert "without an account" in str(read(bluesky=True).errors[0])
