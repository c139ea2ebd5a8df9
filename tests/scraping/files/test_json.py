import json

import pytest

from scraping.files.entries import FileError
from tests.scraping.files.samples import URL, articles_in, comments_in, read, rejections_in

ARTICLES = [
    {"id": 1, "outlet": "ledger.example", "title": "Ferry", "text": "It stops.\u2028Café."},
    {"id": 2, "url": URL, "text": "Fares rise.", "comments": [{"id": "c1", "text": "Shame."}]},
]
LINES = "\n".join(json.dumps(article, ensure_ascii=False) for article in ARTICLES)
SHAPES = {
    "lines": LINES,
    "lines from Windows": ("\n" + LINES + "\n\n").replace("\n", "\r\n").encode("utf-16"),
    "lines with a mark": LINES.encode("utf-8-sig"),
    "lines under a remark": "// Exported on Monday\n" + LINES,
    "list": json.dumps(ARTICLES),
    "indented list": json.dumps(ARTICLES, indent=2),
    "wrapped list": json.dumps({"url": URL, "count": 2, "articles": ARTICLES}),
    "indented objects": "\n".join(json.dumps(article, indent=2) for article in ARTICLES),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_usual_shape_gives_the_same_articles(tmp_path, shape):
    entries = read(tmp_path, SHAPES[shape])
    assert [(a.id, a.url, a.text) for a in articles_in(entries)] == [
        ("1", "", "It stops.\u2028Café."),
        ("2", URL, "Fares rise."),
    ]
    assert [comment.text for comment in comments_in(entries)] == ["Shame."]


def test_one_article_is_not_taken_for_a_wrapper_around_its_comments(tmp_path):
    assert articles_in(read(tmp_path, json.dumps(ARTICLES[1])))[0].text == "Fares rise."


def test_a_bad_line_or_comment_costs_only_itself(tmp_path):
    mixed = {"text": "Buses.", "comments": [{"id": "c2"}, {"id": "c3", "text": "Kept."}]}
    clash = ARTICLES[0] | {"text": "Another story."}
    lines = [
        '{"id": 0, "te',
        LINES,
        "[1]",
        '{"title": "Bare"}',
        json.dumps(mixed),
        json.dumps(clash),
    ]
    entries = read(tmp_path, "\n".join([*lines, "[" * 100_000]))
    assert len(articles_in(entries)) == 3
    assert [comment.id for comment in comments_in(entries)] == ["c1", "c3"]
    assert list(rejections_in(entries)) == [
        "line 1", "line 4", "line 5", "line 6, comment 1", "line 7", "line 8",
    ]  # fmt: skip


def test_nested_replies_keep_their_parents_and_their_own_addresses(tmp_path):
    reply = {"id": 2, "body": "Diesel.", "author": {"name": "Bo"}, "link": f"{URL}#c2"}
    article = {"url": URL, "comments": [{"id": 1, "body": "Why?", "replies": [reply]}]}
    _, answer = comments_in(read(tmp_path, json.dumps([article])))
    assert (answer.parent, answer.author, answer.url) == ("1", "Bo", f"{URL}#c2")


def test_a_key_that_first_appears_late_is_still_read(tmp_path):
    early = [{"id": number, "text": "News."} for number in range(3, 300)]
    assert len(comments_in(read(tmp_path, json.dumps([*early, ARTICLES[1]])))) == 1


def test_a_document_that_is_cut_short_is_refused_with_its_line(tmp_path):
    with pytest.raises(FileError, match="cut short on line 8"):
        read(tmp_path, "\n".join(SHAPES["indented list"].split("\n")[:8]))
