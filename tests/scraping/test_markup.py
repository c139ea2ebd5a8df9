import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping.markup import html_to_line, html_to_text, typed_to_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("One<p>Two &#x2F; <i>three</i>", "One\n\nTwo / three"),
        ("<p>a\n  b<br>c<br><br>d</p>", "a b\nc\n\nd"),
        ("<blockquote><p>a<p>b</blockquote>c", "> a\n\n> b\n\nc"),
        ("<blockquote><blockquote>a</blockquote></blockquote>", "> a"),
        ("&gt; typed<br>&gt;on<br>answer", "> typed on\n\nanswer"),
        ("&gt;= 3 is enough", ">= 3 is enough"),
        ("a<script>alert(1)</script><style>p{}</style> b", "a b"),
        ("&lt;b&gt; stays text", "<b> stays text"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\n\nc"),
        ('<?xml version="1.0" encoding="latin-1"?><p>café</p>', "café"),
        ("<p><img src=a.gif></p>", "[image]"),
        ("", ""),
    ],
)
def test_markup_becomes_paragraphs_and_marked_quotes(markup, text):
    assert html_to_text(markup) == text


def test_an_articles_quotations_are_not_marked():
    assert html_to_text("<blockquote>a</blockquote>", mark_quotes=False) == "a"


def test_typed_text_keeps_its_paragraphs_and_its_angle_brackets():
    assert html_to_text("a\r\n\r\n<b>b</b>", keep_newlines=True) == "a\n\nb"
    assert typed_to_text("> a\n1 <b> 2") == "> a\n\n1 <b> 2"
    assert html_to_line("<p>A &amp;</p><p>B</p>") == "A & B"


@given(
    st.lists(st.text() | st.sampled_from(["<p>", "<br>", "<blockquote>", "<pre>", "</", "&#1;"]))
)
def test_any_markup_gives_storable_text_without_empty_paragraphs(pieces):
    text = html_to_text("".join(pieces))
    assert b"\0" not in text.encode()
    assert not text or all(paragraph.strip("> ") for paragraph in text.split("\n\n"))
