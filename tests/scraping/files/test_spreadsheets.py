import csv
import io
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from scraping.files.entries import FileError, LeftOut
from scraping.files.tables.cells import escape_formula, unescape_formula
from scraping.records import Comment
from tests.scraping.files.samples import (
    COMMENTS,
    URL,
    articles_in,
    comments_in,
    read,
    rejections_in,
)

HEADER, FIRST, SECOND = COMMENTS
EXPECTED = [
    Comment("1", FIRST[5], None, "Zoë", datetime(2026, 3, 1, 9, 30), votes=1200),
    Comment("2", SECOND[5], "1", "Bo", datetime(2026, 3, 25, 18, 5), votes=-3),
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    workbook, file = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def with_column(name, first, second):
    at = HEADER.index(name)
    return [
        HEADER,
        *([*row[:at], new, *row[at + 1 :]] for row, new in [(FIRST, first), (SECOND, second)]),
    ]


AS_SAVED = {
    "clean": as_csv(COMMENTS),
    "semicolons": as_csv(COMMENTS, delimiter=";"),
    "separator line": "sep=;\r\n" + as_csv(COMMENTS, delimiter=";"),
    "byte order mark": as_csv(COMMENTS).encode("utf-8-sig"),
    "Windows-1252": as_csv(COMMENTS).encode("cp1252"),
    "Unicode text": as_csv(COMMENTS, delimiter="\t").encode("utf-16"),
    "title rows": as_csv([["Comments"], ["Date", "1 April"], [], *COMMENTS]),
    "title in brackets": as_csv([["[Draft] Comments"], *COMMENTS]),
    "empty rows": as_csv([HEADER, [], FIRST, [""] * 7, SECOND, []]),
    "empty first column": as_csv([["", *row] for row in COMMENTS]),
    "two files joined": as_csv([HEADER, FIRST, HEADER, SECOND]),
    "other names": as_csv(
        [["URL", "Comment ID", "Reply to", "User", "Date (UTC)", "COMMENT", "Likes"], FIRST, SECOND]
    ),
    "day first": as_csv(with_column("published", "01/03/2026 09:30", "25/03/2026 18:05")),
    "month first": as_csv(with_column("published", "3/1/26 9:30 AM", "3/25/26 6:05 PM")),
    "thousands": as_csv(with_column("votes", "1,200", "−3")),
    "pandas": as_csv(with_column("parent", "NaN", "1.0")),
    "parent zero": as_csv(with_column("parent", "0", "1")),
    "xlsx": as_xlsx(
        Export=[["Title"], [], *with_column("published", EXPECTED[0].published, "25.3.2026 18:05")]
    ),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_file_as_spreadsheets_save_it_reads_like_a_clean_one(tmp_path, way):
    entries = read(tmp_path, AS_SAVED[way])
    assert comments_in(entries) == EXPECTED
    assert [article.url for article in articles_in(entries)] == [URL, URL]
    assert rejections_in(entries) == {}


def test_dates_that_nothing_decides_stop_the_file_until_the_user_says(tmp_path):
    content = as_csv(with_column("published", "01/02/2026", "03/04/2026"))
    with pytest.raises(FileError, match=r"“01/02/2026” \(row 2\)") as refusal:
        read(tmp_path, content)
    assert refusal.value.option == "date_order"
    assert comments_in(read(tmp_path, content, date_order="dmy"))[0].published == date(2026, 2, 1)


def test_dates_that_prove_both_orders_decide_nothing(tmp_path):
    rows = [["url", "comment", "date"], *([URL, d, d] for d in ["13/1/26", "1/2/26", "1/13/26"])]
    with pytest.raises(FileError, match="has both “13/1/26”"):
        read(tmp_path, as_csv(rows))


def test_a_bad_row_is_rejected_with_its_row_and_costs_no_other(tmp_path):
    lines = [
        "url,id,comment,date,likes",
        f'{URL},1,"Two\nlines",,',
        f'{URL},2,"Never closed,,',
        f'{URL},3,"Kept, too",,',
        f"{URL},4,,,",
        f"{URL},5,Late,someday,",
        f"{URL},6,Liked,,0.873",
        f"{URL},7,One, two, three,,4",
        f"{URL},1.23457E+17,Rounded,,",
        f"{URL},3,Same id,,",
        ",8,Of no article,,",
        f"{URL},9,Last",
    ]
    entries = read(tmp_path, "\n".join(lines))
    assert [comment.id for comment in comments_in(entries)] == ["1", "3", "6", "9"]
    assert comments_in(entries)[2].votes is None
    assert entries[-1] == LeftOut("vote counts that are not whole numbers")
    causes = {
        4: "quotation mark", 6: "no text", 7: "“someday”", 9: "more cells",
        10: "rounded", 11: "id “3”", 12: "names no article",
    }  # fmt: skip
    rejections = rejections_in(entries)
    assert list(rejections) == [f"row {line - 1} (line {line})" for line in causes]
    assert all(map(str.__contains__, rejections.values(), causes.values()))


def test_unusual_columns_are_listed_and_can_be_mapped(tmp_path):
    content = f"Seite;Beitrag\n{URL};Schade.\n"
    with pytest.raises(FileError, match="“Seite”, “Beitrag”"):
        read(tmp_path, content)
    entries = read(tmp_path, content, columns={"article_url": "seite", "text": "Beitrag"})
    assert [comment.text for comment in comments_in(entries)] == ["Schade."]
    with pytest.raises(FileError, match="no column “Text”"):
        read(tmp_path, content, columns={"text": "Text"})


@pytest.mark.parametrize(
    ("content", "comment_count"),
    [
        (f"article_id,url,headline,author,body\n1,{URL},Ferry,Bo,It stops.", 0),
        (f"url,text\n{URL},{'It stops. ' * 200}", 0),
        (f"url,author,text\n{URL},Bo,Shame.", 1),
        (f"url,title,text\n{URL},Ferry,Shame.\n{URL},Ferry,Good.", 2),
        ("article,id,text\na1,c1,Shame.", 1),
    ],
)
def test_articles_are_told_from_comments(tmp_path, content, comment_count):
    entries = read(tmp_path, content)
    assert articles_in(entries)
    assert len(comments_in(entries)) == comment_count


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (f"Seite,Beitrag,Nutzer\n{URL},Schade.,Bo", {}),
        (f"Seite,Beitrag,Nutzer\n{URL},Schade.,Bo", {"url": "Seite", "text": "Beitrag"}),
        (f"url,Beitrag\n{URL},Das ist sehr schade.", {}),
        ("title,text\nFerry,Shame.\nFerry,Good.", {}),
        ("title,text,user\nFerry,Shame.,bo\nRents,Good.,al", {"title": "title"}),
        ("text,author\nShame.,@bo\nGood.,@al", {}),
        ("cid,text,author\nc1,Shame.,@bo", {"byline": "author"}),
    ],
)
def test_what_may_be_comments_is_never_taken_for_articles(tmp_path, content, columns):
    with pytest.raises(FileError, match="articles or comments"):
        read(tmp_path, content, columns=columns)


def test_rows_that_could_be_either_kind_wait_for_the_users_word(tmp_path):
    content = f"url,text\n{URL},Shame."
    with pytest.raises(FileError, match="articles or comments"):
        read(tmp_path, content)
    assert len(comments_in(read(tmp_path, content, kind="comments"))) == 1


def test_comments_without_ids_get_lasting_ones_and_two_readers_may_say_the_same(tmp_path):
    rows = [[URL, "Bo", "Agreed."], [URL, "Zoë", "Agreed."], [URL, "Bo", "Agreed."]]
    header = [["url", "author", "comment"]]
    first, second, repeat = comments_in(read(tmp_path, as_csv(header + rows)))
    assert first.id == repeat.id != second.id
    assert comments_in(read(tmp_path, as_csv([*header, [URL, "Al", "No."], *rows])))[1] == first


def test_equal_comments_with_neither_author_nor_time_of_day_are_several(tmp_path):
    def ids(*rows):
        content = as_csv([["url", "comment", "author", "date"], *([URL, "RIP", *r] for r in rows)])
        return [comment.id for comment in comments_in(read(tmp_path, content))]

    rows = [["Ann", ""], ["", ""], ["", ""], ["Bob", ""], ["", "2026-03-01"], ["", "2026-03-01"]]
    ann, _, _, bob, *_ = made = ids(*rows)
    assert (len(set(made)), ids(*rows)) == (6, made)
    assert (ann, bob) == ("606780c88b0761bb", "e4b91dad20d0903d")  # Stored comments have these.
    assert len(set(ids(*[["", "2026-03-01 09:30"]] * 2))) == 1


@pytest.mark.parametrize(
    ("written", "votes"),
    [("3E+00", 3), ("1,2E+03", 1200), ("-2.00e+01", -20), ("1.2K", 1200), ("8.7E-01", None)],
)
def test_votes_may_be_scientific_or_shortened(tmp_path, written, votes):
    [comment] = comments_in(read(tmp_path, f'url,comment,likes\n{URL},Shame.,"{written}"'))
    assert comment.votes == votes


@pytest.mark.parametrize(
    "top",
    [
        ",Kopf,Story copy,Went live",
        "Stories,,,\nMade by,Ann,,\n\n,Kopf,Story copy,Went live",
        "Made by,Ann,,\nNr,Kopf,Story copy,Went live",
        "Nr,,Story copy,",
    ],
)
def test_a_header_with_unnamed_columns_costs_no_row(tmp_path, top):
    content = f"{top}\n0,Ferry,It stops.,2026-03-01\n1,Rents,They rise.,2026-03-02"
    entries = read(tmp_path, content, kind="articles", columns={"text": "Story copy"})
    assert [article.text for article in articles_in(entries)] == ["It stops.", "They rise."]


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_xlsx(Said=rows)], ids=["CSV", "xlsx"])
def test_the_user_may_say_which_row_is_the_header_or_that_none_is(tmp_path, save):
    def texts(rows, header_row, column):
        options = {"article": URL, "header_row": header_row, "columns": {"text": column}}
        return [comment.text for comment in comments_in(read(tmp_path, save(rows), **options))]

    rows = [["Bo", "Shame."], ["Al", "Good."]]
    assert texts(rows, 0, "(column 2)") == ["Shame.", "Good."]
    rows = [["Source", "Date"], [], ["Wer", "Was"], *rows]
    assert texts(rows, 3, "Was") == ["Shame.", "Good."]
    with pytest.raises(FileError, match="Row 2 is empty"):
        texts(rows, 2, "Was")


def test_a_cell_may_hold_an_articles_comments_as_json(tmp_path):
    rows = [["url", "comments"], [URL, '[{"text": "Shame."}]'], [f"{URL}2", "[{'text': 'No.'}]"]]
    entries = read(tmp_path, as_csv(rows))
    assert [comment.text for comment in comments_in(entries)] == ["Shame."]
    assert (len(articles_in(entries)), list(rejections_in(entries))) == (2, ["row 3"])


def test_a_date_and_a_time_in_two_columns_are_joined(tmp_path):
    entries = read(tmp_path, f"url,comment,Date,Time\n{URL},Shame.,25.03.2026,18:05")
    assert comments_in(entries)[0].published == datetime(2026, 3, 25, 18, 5)


def test_a_column_of_html_is_recognised_unless_the_user_says_otherwise(tmp_path):
    content = f"url,comment\n{URL},<p>a &lt; b</p>"
    assert comments_in(read(tmp_path, content, plain_text=True))[0].text == "<p>a &lt; b</p>"
    assert comments_in(read(tmp_path, content))[0].text == "a < b"


def test_one_reader_who_writes_about_tags_does_not_make_a_column_html(tmp_path):
    texts = ["Use <br> here.", "<b>No</b>", "Shame."]
    content = "url,comment\n" + "\n".join(f"{URL},{text}" for text in texts)
    assert [comment.text for comment in comments_in(read(tmp_path, content))] == texts
    assert comments_in(read(tmp_path, content, html=True))[1].text == "No"


def test_another_alphabet_is_refused_until_its_encoding_is_named(tmp_path):
    text = "Очень жаль, что паром больше не ходит"
    content = f'url,comment\n{URL},"{text}"'.encode("cp1251")
    with pytest.raises(FileError, match="encoding"):
        read(tmp_path, content)
    assert comments_in(read(tmp_path, content, encoding="windows-1251"))[0].text == text


def test_every_usable_sheet_is_read_with_articles_first(tmp_path):
    news = [["url", "title", "text", "date"], [URL, "Ferry", "It stops.", date(2026, 3, 1)]]
    content = as_xlsx(Notes=[["Made on Monday"]], Said=COMMENTS, News=news)
    entries = read(tmp_path, content)
    assert entries[0].place == "sheet “News”, row 2"
    assert entries[0].article.published.isoformat() == "2026-03-01"
    assert comments_in(entries) == EXPECTED
    assert isinstance(entries[-1], LeftOut)
    assert comments_in(read(tmp_path, content, sheet="news")) == []


@given(st.text("'=+-@ \ta1", max_size=6))
def test_the_guard_against_formulas_can_be_undone(text):
    assert unescape_formula(escape_formula(text)) == text
    assert not escape_formula(text).lstrip(" ").startswith(tuple("=+-@\t"))


@given(
    texts=st.lists(st.text("ab ,;\t|\"'\n\ré€😀", max_size=12).map("a{}b".format), min_size=1),
    separator=st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(tmp_path_factory, texts, separator):
    rows = [["url", "id", "comment"], *([URL, n, text] for n, text in enumerate(texts))]
    entries = read(tmp_path_factory.mktemp("csv"), as_csv(rows, delimiter=separator))
    assert [comment.text for comment in comments_in(entries)] == texts
