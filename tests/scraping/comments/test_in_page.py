import json
from datetime import UTC, datetime

import pytest

from scraping.comments.platform import Options, Selectors
from scraping.comments.reading import read_comments
from scraping.markup import html_to_text
from scraping.page import Page
from tests.loopback import Answer
from tests.sample_pages import page

SELECTORS = Selectors(".say", author=".who", time=".when", votes=".up", next_page="a.more")


def json_ld(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


def test_an_outlets_selectors_read_nested_comments_over_several_pages(site, read):
    site["/ferry?c=2"] = page(
        '<div class="say">Same</div><div class="say">Same</div><a class="more" href="/ferry">'
    )
    [thread] = read(
        '<div class="say" id="c1"><b class="who">Ada</b><i class="when">1 March 2026</i>'
        '<i class="up">1,204 likes</i>Too dear<div class="say" data-id="2">Agreed</div></div>'
        '<a class="more" href="?c=2">More</a>',
        selectors=SELECTORS,
    ).threads
    first, reply, *twins = thread.comments
    assert (first.text, first.author, first.votes, str(first.published)) == (
        "Too dear",
        "Ada",
        1204,
        "2026-03-01",
    )
    assert (reply.id, reply.parent, reply.text, reply.author) == ("2", "c1", "Agreed", "")
    assert ([twin.text for twin in twins], thread.complete) == (["Same", "Same"], True)


@pytest.mark.parametrize(
    "markup",
    [
        '<span class="user-name">NAME</span><span class="date">1 March 2026</span><p>TEXT</p>',
        '<b>NAME</b> <small>01.03.2026, 10:00</small><p>TEXT</p><a href="#r">Reply</a>',
        "<p><strong>NAME</strong>: TEXT</p><time>2026-03-01</time>",
        "<h4>NAME says:</h4><p>Replying to Cy Marsh</p><p>TEXT</p><i>March 1, 2026</i>",
        '<i class="who">NAME</i> <a href="#">In reply to @cy</a> TEXT <i>1. März 2026</i>',
        "<header><a href='/u'>NAME</a> on March 1, 2026</header><div>TEXT</div>",
    ],
)
def test_selectors_that_name_only_the_comment_leave_no_name_in_its_text(read, markup):
    said = [("Ada Quill", "Too dear for us."), ("bo", "Agreed")]
    thread = "".join(
        f'<div class="say">{markup.replace("NAME", name).replace("TEXT", text)}</div>'
        for name, text in said
    )
    comments = read(thread, selectors=Selectors(".say")).threads[0].comments
    assert [(comment.author, comment.text) for comment in comments] == said
    assert {str(comment.published)[:10] for comment in comments} == {"2026-03-01"}


@pytest.mark.parametrize(
    "markup",
    [
        "<p><b>Never</b> again.</p>",
        "<p>The mayor says:</p><p>Nothing.</p>",
        "<p>In reply to your question</p><p>No.</p>",
        "<p>It ends on</p><p>1 March 2026</p>",
        '<p>Read the <a href="https://ledger.example/r">Report</a> first.</p>',
        "<blockquote><cite>Ines Varga</cite> says: no</blockquote><p>Why?</p>",
    ],
)
def test_a_readers_own_words_are_not_taken_for_boilerplate(read, markup):
    thread = f'<div class="say">{markup}</div><div class="say">Agreed</div>'
    comment, _ = read(thread, selectors=Selectors(".say")).threads[0].comments
    assert (comment.author, comment.text) == ("", html_to_text(markup))


@pytest.mark.parametrize(
    ("markup", "selectors"),
    [
        (json_ld({"@type": "NewsArticle", "commentCount": 0}), None),
        (json_ld({"@type": "NewsArticle", "comment": []}), None),
        ('<h2 class="comments-title">No comments</h2>', SELECTORS),
    ],
)
def test_a_page_that_says_it_has_no_comments_is_a_whole_empty_thread(read, markup, selectors):
    result = read(markup, selectors=selectors)
    assert {(t.comments, t.complete, t.as_of) for t in result.threads} == {((), True, None)}
    assert result.notes == []


@pytest.mark.parametrize(
    ("headers", "stamp", "as_of"),
    [
        ({}, "", None),
        ({"Age": "0", "X-Cache": "MISS", "Cache-Control": "stale-if-error=60"}, "", None),
        ({"Last-Modified": "Thu, 05 Mar 2026 10:00:00 GMT"}, "", datetime(2026, 3, 5, 10)),
        ({"CF-Cache-Status": "HIT"}, "", datetime(2026, 3, 1, 9)),
        ({"Age": "0"}, "<!-- super cache -->", datetime(2026, 3, 1, 9)),
        ({}, "<!-- Debug: cached@1772704800 -->", datetime(2026, 3, 5, 10)),
        ({}, "<!-- Cached page generated on 2026-03-05 20:00:00 -->", datetime(2026, 3, 5, 6)),
    ],
)
def test_a_cached_page_is_whole_only_up_to_when_it_was_made(site, fetcher, headers, stamp, as_of):
    said = '<div class="say"><i class="when">2026-03-01T09:00:00Z</i>Too dear</div>'
    site["/ferry"] = Answer(page(said) + stamp, headers=headers)
    fetched = Page.from_response(fetcher.get(f"{site.url}/ferry"))
    [thread] = read_comments(fetched, fetcher, Options(selectors=SELECTORS)).threads
    assert (thread.complete, thread.as_of) == (True, as_of and as_of.replace(tzinfo=UTC))


def test_selectors_that_match_nothing_remove_nothing(read):
    result = read("<div>Redesigned</div>", selectors=SELECTORS)
    assert not result.threads[0].complete
    assert "match no comment" in result.notes[0]


@pytest.mark.parametrize(("count", "complete"), [(3, True), (80, False), (None, False)])
def test_json_ld_comments_nest_refer_and_are_whole_only_by_the_count(read, count, complete):
    nested = {
        "@type": "Comment",
        "@id": "#2",
        "text": "Agreed",
        "upvoteCount": 4,
        "downvoteCount": "1",
    }
    first = {
        "@type": "Comment",
        "@id": "#1",
        "text": "Too dear",
        "author": {"@id": "#ada"},
        "comment": nested,
    }
    [thread] = read(
        json_ld(
            {"@type": "NewsArticle", "commentCount": count, "comment": [first]},
            {
                "@type": "UserComments",
                "@id": "#3",
                "commentText": "No",
                "parentItem": {"@id": "#2"},
            },
            {"@type": "Person", "@id": "#ada", "name": "Ada"},
        )
    ).threads
    assert sorted((c.id, c.parent, c.author, c.text, c.votes) for c in thread.comments) == [
        ("#1", None, "Ada", "Too dear", None),
        ("#2", "#1", "", "Agreed", 3),
        ("#3", "#2", "", "No", None),
    ]
    assert thread.complete is complete


def test_microdata_comments_are_read(read):
    [thread] = read(
        '<div itemscope itemtype="https://schema.org/Comment"><span itemprop="author">Ada</span>'
        '<meta itemprop="dateCreated" content="2026-03-01T10:00:00Z">'
        '<p itemprop="text">Dear</p></div>'
    ).threads
    [comment] = thread.comments
    assert (comment.author, comment.text, comment.published.hour) == ("Ada", "Dear", 10)


def test_a_comment_counter_is_not_a_comment(read):
    counter = {"@type": "InteractionCounter", "interactionType": "https://schema.org/Comment"}
    assert read(json_ld({"@type": "Article", "interactionStatistic": counter})).platforms == []


@pytest.mark.parametrize(
    ("label", "marker"),
    [
        ("Coral", '<div id="coral_thread"></div>'),
        ("OpenWeb", '<div data-spotim-module="conversation"></div>'),
        ("Viafoura", "<vf-conversations></vf-conversations>"),
        ("XenForo", '<div class="wp-forum-connect-comments"></div>'),
    ],
)
def test_an_unreadable_platform_is_named_with_what_the_user_can_do(site, read, label, marker):
    result = read(marker)
    assert (result.platforms, result.threads[0].complete, site.requests) == ([label], False, [])
    assert "cannot be read" in result.notes[0]
    assert "import" in result.notes[0]
