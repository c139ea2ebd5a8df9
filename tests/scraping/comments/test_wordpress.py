from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest

from tests.loopback import Answer, in_turn
from tests.sample_pages import (
    rss,
    wordpress_collection,
    wordpress_comment,
    wordpress_head,
    wpdiscuz,
    wpdiscuz_comment,
)

API = "/wp-json/wp/v2/comments"
HEAD = wordpress_head(7) + '<link rel="alternate" type="application/rss+xml" href="/ferry/feed/">'
CLASSIC_THEME = """<h2 class="comments-title">COUNT thoughts</h2><ol class="commentlist">
<li class="comment depth-1" id="li-comment-1"><div id="comment-1">
  <div class="comment-author"><cite class="fn">Ada</cite> says:</div>
  <div class="comment-meta"><time datetime="2026-03-01T11:00:00+01:00">today</time></div>
  <p>Too dear.</p><div class="reply">Reply</div></div>
  <ul class="children"><li class="comment depth-2" id="comment-2"><b class="fn">Bo</b>
  <div class="comment-content"><blockquote>Too dear.</blockquote>Agreed.</div></li></ul></li>
<li class="pingback depth-1" id="comment-3">Pingback</li></ol>"""


def plain_comment(number, name="Ada Quill"):
    return f"""<li class="comment depth-1" id="comment-{number}"><div class="commenttext">
    <cite><strong>{name}</strong> says:</cite><p>Comment {number}.</p>
    <p class="comment-likes"><a href="#"><span>Like</span></a><span>Liked by 2 people</span></p>
    <div class="commentmetadata">March {number}, 2026 at 2:00 pm</div></div></li>"""


def test_every_page_of_the_api_is_read(site, read):
    comments = [wordpress_comment(n, parent=n - 1) for n in range(1, 251)]
    site[API] = lambda request: wordpress_collection(request, comments)
    [thread] = read(head=HEAD).threads
    first, last = thread.comments[0], thread.comments[-1]
    assert (thread.complete, len(thread.comments), first.parent, last.parent) == (
        True,
        250,
        None,
        "249",
    )
    assert (first.author, first.published.isoformat()) == ("Reader 1", "2026-03-01T11:00:00+01:00")
    assert {request.query["post"] for request in site.asked(API)} == {"7"}


def test_without_paging_headers_a_short_page_is_not_the_end(site, read):
    site[API] = in_turn([wordpress_comment(1)], [wordpress_comment(2)], [])
    [thread] = read(head=HEAD).threads
    assert (len(thread.comments), thread.complete) == (2, True)


@pytest.mark.parametrize("path", ["/ferry", "/2026/ferry.html", "/?p=5"])
def test_a_post_without_an_id_is_found_by_its_address(site, read, path):
    site["/wp-json/wp/v2/posts"] = lambda request: [{"id": len(request.query["slug"])}]
    site[API] = lambda request: wordpress_collection(request, [])
    head = '<link rel="https://api.w.org/" href="/wp-json/">'
    assert read(head=head, path=path).threads[0].complete
    assert site.asked(API)[0].query["post"] == "5"


def test_a_deletion_between_two_pages_makes_the_thread_partial(site, read):
    comments = [wordpress_comment(n) for n in range(1, 151)]

    def shrinking(request):
        answer = wordpress_collection(request, comments)
        del comments[0]
        return answer

    site[API] = shrinking
    [thread] = read(head=HEAD).threads
    assert (len(thread.comments), thread.complete) == (149, False)


@pytest.mark.parametrize(
    "second", [Answer(status=500), Answer(status=403), "<html>Firewall", {"code": "x"}, [{"id": 1}]]
)
def test_a_failure_on_a_later_page_keeps_the_first_and_is_reported(site, read, second):
    first = Answer([wordpress_comment(1)], headers={"X-WP-Total": 2, "X-WP-TotalPages": 2})
    site[API], site["/ferry/feed/"] = in_turn(first, second), rss()
    result = read(head=HEAD)
    assert (len(result.threads[0].comments), result.threads[0].complete) == (1, False)
    assert str(result.errors[0]).startswith("WordPress comments")


@pytest.mark.parametrize(
    ("status", "stated", "complete"),
    [
        (401, "3", True),
        (401, "On “10 piers”: 3", True),
        (401, "On “3 piers”: 40", False),
        (503, "3", False),
    ],
)
def test_the_page_stands_in_for_the_api_and_is_whole_only_if_its_count_agrees(
    site, read, status, stated, complete
):
    site[API] = Answer(status=status)
    [thread] = read(CLASSIC_THEME.replace("COUNT", stated), head=HEAD).threads
    assert [(c.id, c.parent, c.author, c.text) for c in thread.comments] == [
        ("1", None, "Ada", "Too dear."),
        ("2", "1", "Bo", "> Too dear.\n\nAgreed."),
    ]
    assert thread.complete is complete


def test_the_feed_comes_last_and_is_always_partial(site, read):
    reply = '<p>En réponse à <a href="/ferry#comment-1">Ada</a>.</p><p>Agreed.</p>'
    site["/robots.txt"] = "User-agent: *\nDisallow: /wp-json/"
    site["/ferry/feed/"] = rss(
        {"guid": "/?p=7#comment-2", "dc:creator": "Bo", "content:encoded": reply}
    )
    result = read(head=HEAD)
    [comment] = result.threads[0].comments
    assert (comment.id, comment.parent, comment.author, comment.text) == ("2", "1", "Bo", "Agreed.")
    assert not result.threads[0].complete
    assert "only the newest" in result.notes[0]
    assert site.asked(API) == []


def test_a_theme_that_marks_no_name_still_gives_name_time_and_text_apart(read):
    [comment] = read(plain_comment(1)).threads[0].comments
    assert (comment.author, comment.text) == ("Ada Quill", "Comment 1.")
    assert comment.published == datetime(2026, 3, 1, 14)


def test_wpdiscuz_gives_name_time_parent_and_text_apart(read):
    [thread] = read(wpdiscuz(2, wpdiscuz_comment(1), wpdiscuz_comment(2, parent=1))).threads
    assert [(c.id, c.parent, c.author, c.text, c.votes) for c in thread.comments] == [
        ("1", None, "Reader 1", "Comment 1.", 4),
        ("2", "1", "Reader 2", "Comment 2.", 4),
    ]
    assert (thread.comments[0].published, thread.complete) == (datetime(2026, 3, 1, 19, 56), True)


@pytest.mark.parametrize(
    ("markup", "ids", "complete"),
    [
        (wpdiscuz(2, wpdiscuz_comment(2, "wpd-sticky-comment")), ["1", "2"], True),
        (wpdiscuz(2, wpdiscuz_comment(1), wpdiscuz_comment(2)), ["1"], False),
        (wpdiscuz(2, wpdiscuz_comment(1)), ["1"], False),
        (wpdiscuz(1, wpdiscuz_comment(1)), ["1"], True),
    ],
    ids=["pinned", "cached before pinning", "cached, and further down", "deleted"],
)
def test_a_pinned_comment_that_the_api_leaves_out_is_not_removed(site, read, markup, ids, complete):
    site[API] = lambda request: wordpress_collection(request, [wordpress_comment(1)])
    [thread] = read(markup, head=HEAD).threads
    assert ([comment.id for comment in thread.comments], thread.complete) == (ids, complete)


def test_a_cached_answer_of_the_api_says_nothing_of_later_comments(site, read):
    site[API] = Answer([wordpress_comment(1)], headers={"X-WP-TotalPages": 1, "Age": 7200})
    [thread] = read(head=HEAD).threads
    assert thread.as_of < datetime.now(UTC) - timedelta(hours=1)


ONE_THOUGHT = '<h2 class="comments-title">One thought on “10 piers”</h2>' + plain_comment(1)


def cached_feed_of(*numbers):
    return rss(*({"guid": f"/?p=7#comment-{n}", "content:encoded": "Said."} for n in numbers))


def feed_of(*numbers):
    def answer(request):
        own = f'<atom:link rel="self" href="/ferry/feed/?{urlencode(request.query)}"/>'
        return cached_feed_of(*numbers).replace("<channel>", f"<channel>{own}")

    return answer


@pytest.mark.parametrize(
    ("markup", "head", "feed", "ids"),
    [
        (ONE_THOUGHT, HEAD, feed_of(1), ["1"]),
        (ONE_THOUGHT, "", None, ["1"]),
        ("", HEAD, feed_of(), []),
        ('<form id="commentform"></form>', '<meta name="generator" content="WordPress">', None, []),
    ],
)
def test_a_thread_that_has_shrunk_to_one_or_none_is_whole(site, read, markup, head, feed, ids):
    site[API], site["/ferry/feed/"] = Answer(status=401), feed
    [thread] = read(markup, head=head).threads
    assert ([c.id for c in thread.comments], thread.complete, thread.as_of) == (ids, True, None)


def test_a_page_that_is_older_than_the_feed_removes_nothing(site, read):
    site[API], site["/ferry/feed/"] = Answer(status=401), feed_of(2, 1)
    [thread] = read(ONE_THOUGHT, head=HEAD).threads
    assert ([comment.id for comment in thread.comments], thread.complete) == (["1", "2"], False)


@pytest.mark.parametrize(
    ("feed", "rules"),
    [(Answer(status=404), ""), (cached_feed_of(1), ""), (feed_of(1), "Disallow: /*?")],
    ids=["no feed", "feed from a cache that shows no sign", "no queries allowed"],
)
def test_a_page_that_nothing_shows_to_be_current_counts_up_to_its_newest_comment(
    site, read, feed, rules
):
    site[API], site["/ferry/feed/"] = Answer(status=401), feed
    site["/robots.txt"] = f"User-agent: *\n{rules}"
    [thread] = read(ONE_THOUGHT, head=HEAD).threads
    assert (thread.complete, thread.as_of) == (True, datetime(2026, 3, 1, tzinfo=UTC))
    assert len(site.asked("/ferry/feed/")) == 1
