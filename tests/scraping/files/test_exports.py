from collections import Counter
from datetime import UTC, datetime

import pytest

from scraping.files.entries import Feed, FileError, LeftOut
from scraping.records import Comment
from tests.scraping.files.samples import (
    DISQUS,
    OPML,
    URL,
    WORDPRESS,
    articles_in,
    comments_in,
    read,
    rejections_in,
)


def test_a_wordpress_export_gives_what_its_site_shows_to_everyone(tmp_path):
    entries = read(tmp_path, WORDPRESS)
    [post] = articles_in(entries)
    assert (post.id, post.outlet, post.title) == ("7", "ledger.example", "Ferry & bus")
    assert post.text == "The ferry stops [sic] on Sundays.\n\nFares double."
    assert (post.byline, post.published) == ("Imogen Strake", datetime(2026, 3, 1, 9, tzinfo=UTC))
    assert comments_in(entries) == [
        Comment(
            "1",
            "> Fares double.\n\nWhy?",
            None,
            "Zoë",
            datetime(2026, 3, 1, 11),
            f"{URL}#comment-1",
        ),
        Comment("2", "Diesel.", "1", url=f"{URL}#comment-2"),
    ]
    left_out = Counter(entry.what.split()[0] for entry in entries if isinstance(entry, LeftOut))
    assert left_out == {"drafts,": 2, "comments": 1, "pingbacks": 1}


def test_a_wordpress_export_may_open_with_a_blank_line_and_hold_control_characters(tmp_path):
    untidy = "\n " + WORDPRESS.replace("Diesel.", "Die\x0bsel.")
    assert comments_in(read(tmp_path, untidy)) == comments_in(read(tmp_path, WORDPRESS))


def test_a_disqus_export_gives_comments_with_their_pages_and_marks_spam_as_removed(tmp_path):
    entries = read(tmp_path, DISQUS)
    question, answer = comments_in(entries)
    assert (question.text, question.author) == ("Why & when?", "Zoë")
    assert question.published == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    assert answer.parent == "1"
    assert [page.url for page in articles_in(entries)[:2]] == [URL, URL]
    assert articles_in(entries)[2].threads[0].removed == ("3",)
    assert list(rejections_in(entries)) == ["line 14"]


def test_opml_gives_the_web_feeds_of_all_its_folders(tmp_path):
    entries = read(tmp_path, OPML)
    assert entries[:2] == [
        Feed("line 4", "https://ledger.example/feed/", "The Ledger"),
        Feed("line 6", "https://post.example/rss", "Post"),
    ]
    assert list(rejections_in(entries)) == ["line 7"]


def test_a_plain_feed_is_not_taken_for_an_export(tmp_path):
    with pytest.raises(FileError, match="a feed"):
        read(tmp_path, "<rss><channel><item><title>Ferry</title></item></channel></rss>")


def test_a_comment_that_wpdiscuz_has_pinned_is_no_pingback(tmp_path):
    pinned = WORDPRESS.replace("pingback", "wpdiscuz_sticky")
    count = len(comments_in(read(tmp_path, WORDPRESS)))
    assert len(comments_in(read(tmp_path, pinned))) == count + 1


@pytest.mark.parametrize("piece_bytes", range(600, 603))
def test_what_plugins_and_pasting_leave_in_an_export_is_passed_over(
    tmp_path, monkeypatch, piece_bytes
):
    expected = articles_in(read(tmp_path, WORDPRESS))
    monkeypatch.setattr("scraping.files.xml_formats._PIECE_BYTES", piece_bytes)
    untidy = WORDPRESS.replace("<channel>", '<channel><atom:link rel="hub" href="/hub"/>')
    untidy = untidy.replace("Diesel.", "Diesel." + "\uffff" * 700)
    assert articles_in(read(tmp_path, untidy)) == expected
