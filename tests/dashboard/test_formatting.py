from datetime import UTC, date, datetime

import pytest
from django.utils.html import strip_tags
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from topicsite.corpus.models import Comment
from topicsite.corpus.models.published import StoredTime
from topicsite.dashboard.templatetags import formatting

SENTENCE = "Tickets for cyclists will double in price."


@pytest.mark.parametrize(
    ("told", "words"),
    [
        (date(2026, 3, 1), "1 Mar 2026"),
        (datetime(2026, 3, 1, 9, 5), "1 Mar 2026, 09:05"),
        (datetime(2026, 3, 1, 9, 5, tzinfo=UTC), "1 Mar 2026, 09:05 UTC"),
        (None, ""),
    ],
)
def test_a_time_is_shown_with_the_precision_that_its_source_gave(told, words):
    assert strip_tags(formatting.when(Comment(**StoredTime.of(told)._asdict()))) == words


@given(st.lists(st.sampled_from(["<b>", "</p>", "> ", "\n\n", "&amp;", '"', "a"])).map("".join))
def test_a_comment_never_adds_markup_of_its_own(text):
    tree = html.fragment_fromstring(formatting.paragraphs(text), create_parent="div")
    assert {each.tag for each in tree.iterdescendants()} <= {"p", "blockquote"}
    assert len(tree) == len(text.split("\n\n"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"> {SENTENCE}\n\nThat is unfair.", "That is unfair."),
        (f"“{SENTENCE}” So cyclists pay for the diesel.", "… So cyclists pay for the diesel."),
        ("Cyclists will not like that price.", "Cyclists will not like that price."),
        (f"> {SENTENCE}", SENTENCE),
    ],
)
def test_beside_its_sentence_a_comment_starts_with_its_own_words(text, shown):
    assert formatting.without_quoting(text, SENTENCE) == shown


def test_an_excerpt_ends_at_a_word():
    assert formatting.excerpt("One two, three four", 11) == "One two…"
