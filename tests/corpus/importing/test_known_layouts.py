"""Files in the layouts of well-known tools. All their text is fictional and model-written."""

import bz2
import json

import pytest
from django.core.management import call_command

from scraping.files.entries import Options
from scraping.files.unpacking import zstd
from tests.corpus.importing.test_command import lines
from tests.scraping.files.samples import URL, written
from topicsite.corpus.importing.files import preview_file
from topicsite.corpus.models import Article, Comment
from topicsite.support.errors import UserError

pytestmark = pytest.mark.django_db

POST, SAID, REPLY = "The ferry stops.", "Boats & buses", "Agreed."
SUBMISSION = {"id": "p1", "subreddit": "marlow", "title": "Ferry", "selftext": POST, "url": URL}
ON_REDDIT = {"link_id": "t3_p1", "author": "ada", "created_utc": "1796119260"}
REDDIT = lines(
    SUBMISSION,
    ON_REDDIT | {"id": "c1", "parent_id": "t3_p1", "body": "Boats &amp; buses", "score": 3},
    ON_REDDIT | {"id": "c2", "parent_id": "t1_c1", "body": REPLY},
)


def youtube_comment(comment_id, text, **more):
    snippet = {"authorDisplayName": "@ada", "publishedAt": "2026-12-01T10:01:00Z", **more}
    return {"id": comment_id, "snippet": snippet | {"textDisplay": text}}


YOUTUBE_THREAD = {
    "id": "c1",
    "snippet": {
        "videoId": "v1",
        "topLevelComment": youtube_comment("c1", "Boats &amp; buses", likeCount=3),
    },
    "replies": {"comments": [youtube_comment("c2", REPLY, parentId="c1")]},
}
BY_ADA = {"author": "@ada", "timestamp": 1796119260}
FILES = {
    "Reddit dump": REDDIT,
    "YouTube API comments": json.dumps({"pageInfo": {}, "items": [YOUTUBE_THREAD]}),
    "yt-dlp video": json.dumps({
        "id": "v1", "title": "Ferry", "description": POST, "extractor": "youtube",
        "webpage_url": URL, "upload_date": "20261201", "formats": [{"url": URL}],
        "comments": [
            BY_ADA | {"id": "c1", "parent": "root", "text": SAID, "like_count": 3},
            BY_ADA | {"id": "c2", "parent": "c1", "text": REPLY},
        ],
    }),
    "Facepager export": f"""\
level;id;parent_id;object_id;object_type;query_type;message;from.name;created_time;like_count
0;1;None;Ledger;seed;None;;;;
1;2;1;p1;data;Facebook:/<page-id>/posts;{POST};Ledger;2026-12-01T09:00:00+0000;
2;3;2;c1;data;Facebook:/<post-id>/comments;{SAID};Ada;2026-12-01T10:01:00+0000;3
2;4;2;p1;offcut;Facebook:/<post-id>/comments;;;;
3;5;3;c2;data;Facebook:/<post-id>/comments;{REPLY};Ada;2026-12-01T10:01:00+0000;
""",
    "4CAT dataset": f"""\
thread_id,id,timestamp,body,subject,author,image_md5,parent,score
p1,c1,1796119260,{SAID},,ada,,t3_p1,3
p1,p1,1796115600,{POST},Ferry,desk,,,9
p1,c2,1796119260,{REPLY},,ada,,t1_c1,
""",
    "New York Times comments": f"""\
commentBody,commentID,commentSequence,createDate,parentID,recommendations,userDisplayName,assetURL
{SAID}<br/>,c1,1,1796119260.0,0.0,3.0,Ada,{URL}
{REPLY},c2,2,1796119260.0,c1,,Ada,{URL}
""",
}  # fmt: skip

NEXIS = """
Download Request: Selected Items: 1-2

                 1 of 2 DOCUMENTS

                    The Ledger

              December 1, 2026 Tuesday
                   Late Edition

Ferry to end;
Islanders object

BYLINE: Imogen Strake

LENGTH: 12 words

The ferry stops
on Sundays.

VARGA: It lost money.

LOAD-DATE: December 4, 2026

LANGUAGE: ENGLISH

                 Dokument 2 von 2

                    Der Bote

             Mittwoch 2. Dezember 2026

Fähre fällt aus

LÄNGE: 4 Wörter

Die Fähre fällt aus.

UPDATE: 3. Dezember 2026

SPRACHE: GERMAN; DEUTSCH
"""


def thread():
    return list(Comment.objects.values_list("source_id", "parent_source_id", "text", "votes"))


@pytest.mark.parametrize("name", FILES)
def test_a_known_layout_is_named_and_needs_no_options(run_import, tmp_path, name):
    assert preview_file(written(tmp_path, FILES[name]), Options()).layout == name
    assert "rejected" not in run_import(FILES[name]).out
    assert sorted(thread()) == [("c1", "", SAID, 3), ("c2", "c1", REPLY, None)]
    assert Article.objects.get().text in (POST, "")
    for comment in Comment.objects.all():
        assert comment.published.timestamp() == 1796119260
        assert comment.author.startswith("reader-")
    assert "comments: 2 known" in run_import(FILES[name]).out


def test_the_users_choice_of_a_column_overrules_a_known_layout(run_import):
    run_import(FILES["New York Times comments"], options=["--no-fetch", "--column", "votes="])
    assert {votes for *_, votes in thread()} == {None}


def test_each_submission_of_one_link_keeps_its_comments(run_import):
    links = [SUBMISSION | {"id": f"p{n}", "selftext": "[removed]"} for n in (1, 2)]
    comments = [
        ON_REDDIT | {"id": f"c{n}", "link_id": f"t3_p{n}", "parent_id": f"t3_p{n}", "body": body}
        for n, body in ((1, "&gt; Fares double\nWhy?"), (2, REPLY))
    ]
    assert "rejected" not in run_import(lines(*comments), lines(*links)).out
    assert {text for _, _, text, _ in thread()} == {"> Fares double\n\nWhy?", REPLY}
    assert not Article.objects.exclude(text="").exists()


def test_reddit_comments_as_csv_name_their_post_in_their_own_address(run_import):
    link, start = "https://www.reddit.com/r/marlow/comments/p1/ferry/", "u/ada,3,2026-12-01 10:01"
    run_import(
        f"author,score,created,link,body\n{start},{link}c1/,{SAID}",
        f"author,score,created,link,title,text,url\n{start},{link},Ferry,{POST},{link}",
    )
    assert thread() == [("c1", "", SAID, 3)]
    assert list(Article.objects.values_list("text", "byline")) == [(POST, "")]


def test_reddit_comments_wait_for_their_submission(run_import):
    comments = REDDIT.partition("\n")[2].replace('"author"', '"subreddit": "marlow", "author"')
    assert "posts to import before their comments are analysed: 1" in run_import(comments).out
    assert "posts to import" not in run_import(lines(SUBMISSION)).out
    article = Article.objects.get()
    assert (article.outlet.name, article.text, article.comments.count()) == ("r/marlow", POST, 2)


@pytest.mark.django_db(transaction=True)
def test_a_post_known_only_by_its_comments_is_shown_and_exported(run_import, capsys, admin_client):
    run_import(REDDIT.partition("\n")[2])
    page = admin_client.get(f"/articles/{Article.objects.get().pk}/")
    assert "Import the post itself" in page.text
    call_command("export", "articles", "--format", "csv")
    assert "articles: 1 known" in run_import(capsys.readouterr().out).out


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("https://i.redd.it/a.jpg", ("Ferry", "https://www.reddit.com/r/marlow/comments/p1/")),
        ("/r/isles/comments/p0/", ("Ferry", "https://www.reddit.com/r/marlow/comments/p1/")),
        (f"{URL}?a=1&amp;id=2", ("", f"{URL}?a=1&id=2")),
    ],
)
def test_a_submission_without_text_has_its_link_or_else_its_title(run_import, url, stored):
    changes = {"selftext": "[removed]", "url": url, "permalink": "/r/marlow/comments/p1/"}
    run_import(lines(SUBMISSION | changes))
    assert Article.objects.values_list("text", "url").get() == stored


@pytest.mark.parametrize(
    "row",
    ["data;Generic:<Object ID>", "unpacked;Facebook:/<page-id>/posts", "node;Facebook:/comments"],
)
def test_facepagers_rows_below_a_post_are_its_comments_whatever_their_type(run_import, row):
    export = FILES["Facepager export"].replace("data;Facebook:/<post-id>/comments", row)
    reaction = "2;6;2;u1;data;Facebook:/<post-id>/reactions;;Ben;;"
    assert "rejected" not in run_import(export + reaction).out
    assert sorted(thread()) == [("c1", "", SAID, 3), ("c2", "c1", REPLY, None)]
    assert Article.objects.get().text == POST


def test_the_comments_under_a_picture_are_kept(run_import):
    assert "comments: 2 new" in run_import(FILES["Facepager export"].replace(POST, "")).out


def test_facepagers_wide_format_gives_each_row_once(run_import):
    header, *rows = (line.split(";")[1:] for line in FILES["Facepager export"].splitlines())
    names = [f"level_{level}-{name}" for level in range(4) for name in header]
    seed, post, comment, offcut, reply = rows
    joined = [names, seed + post + comment + reply, seed + post + offcut]
    assert "articles: 1 new; comments: 2 new\n" in run_import("\n".join(map(";".join, joined))).out
    assert sorted(thread()) == [("c1", "", SAID, 3), ("c2", "c1", REPLY, None)]


def test_typed_text_among_html_keeps_its_angle_brackets(run_import):
    run_import(FILES["New York Times comments"].replace(REPLY, "Yes <sigh> if a<b"))
    assert {text for _, _, text, _ in thread()} == {SAID, "Yes <sigh> if a<b"}


def test_youtube_data_tools_replies_have_their_parent(run_import):
    export = f"id,authorName,text,isReplyTo\nc1,@ada,{SAID},\nc2,@ben,{REPLY},c1"
    run_import(export, options=["--no-fetch", "--article", URL])
    assert sorted(thread()) == [("c1", "", SAID, None), ("c2", "c1", REPLY, None)]


def with_long_window(content):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    return packer.compress(content) + packer.flush()


@pytest.mark.parametrize("pack", [bz2.compress, with_long_window])
def test_dumps_are_unpacked_whole_or_refused(run_import, pack):
    packed = pack(REDDIT.encode()[:99]) + pack(REDDIT.encode()[99:])
    with pytest.raises(UserError, match="damaged or cut short"):
        run_import(packed[:-9])
    assert "comments: 2 new" in run_import(packed).out


def test_a_youtube_comment_without_text_is_reported(run_import):
    emptied = FILES["YouTube API comments"].replace(REPLY, "")
    assert "rejected: 1" in run_import(emptied).out


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_nexis_documents_lose_their_fields_and_line_breaks(run_import, line_end):
    run_import(NEXIS.replace("\n", line_end))
    found = Article.objects.order_by("day")
    assert [(a.outlet.name, str(a.day), a.title, a.byline, a.text) for a in found] == [
        ("The Ledger", "2026-12-01", "Ferry to end; Islanders object", "Imogen Strake",
         "The ferry stops on Sundays.\n\nVARGA: It lost money."),
        ("Der Bote", "2026-12-02", "Fähre fällt aus", "", "Die Fähre fällt aus."),
    ]  # fmt: skip


def test_an_older_nexis_document_is_read_whole(run_import):
    body = [POST, "Copyright 2019 rules were cited.", "URL: it will be on the tickets."]
    blocks = [
        "   1 of 1 DOCUMENT", "Copyright 2026 Ledger Ltd", "The Ledger", "December 1, 2026",
        "LENGTH: 14 words", "HEADLINE: Ferry", "BODY:", *body, "SUBJECT: FERRIES (90%)",
    ]  # fmt: skip
    run_import("\n\n".join(blocks))
    found = Article.objects.values_list("outlet__name", "title", "text").get()
    assert found == ("The Ledger", "Ferry", "\n\n".join(body))


def test_an_article_that_two_files_name_is_counted_once(run_import):
    out = run_import(f"url,title\n{URL},Ferry", FILES["New York Times comments"]).out
    assert "known only by their address: 1" in out


@pytest.mark.django_db(transaction=True)
def test_a_placeholder_is_exported_as_deleted_and_imports_again(run_import, capsys):
    run_import(REDDIT.replace(REPLY, "[deleted]"))
    call_command("analyze")
    capsys.readouterr()
    call_command("export", "comments", "--format", "jsonl")
    exported = capsys.readouterr().out
    gone = json.loads(exported.splitlines()[1])
    assert (gone["text"], gone["label"]) == ("", "irrelevant")
    assert gone["reason"] == "deleted at its source"
    assert "comments: 2 known\n" in run_import(exported).out
