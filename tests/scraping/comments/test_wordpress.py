import pytest

from tests.loopback import Answer, in_turn
from tests.sample_pages import rss, wordpress_collection, wordpress_comment, wordpress_head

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
    reading = read(head=HEAD)
    assert (len(reading.threads[0].comments), reading.threads[0].complete) == (1, False)
    assert str(reading.errors[0]).startswith("WordPress comments")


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
    reading = read(head=HEAD)
    [comment] = reading.threads[0].comments
    assert (comment.id, comment.parent, comment.author, comment.text) == ("2", "1", "Bo", "Agreed.")
    assert not reading.threads[0].complete
    assert "only the newest" in reading.notes[0]
    assert site.asked(API) == []
