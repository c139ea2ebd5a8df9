import json

import pytest

from scraping.comments.platform import Selectors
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


def test_selectors_that_match_nothing_remove_nothing(read):
    reading = read("<div>Redesigned</div>", selectors=SELECTORS)
    assert not reading.threads[0].complete
    assert "match no comment" in reading.notes[0]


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
    reading = read(marker)
    assert (reading.platforms, reading.threads[0].complete, site.requests) == ([label], False, [])
    assert "cannot be read" in reading.notes[0]
    assert "import" in reading.notes[0]
