import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown import markdown

from topicsite.support.inert import inert

PIECES = st.sampled_from(
    [
        *"<>[]()!*_`~|\\@#&;:/.-=\n \u202e\u200b",
        *("https", "example", "org", "www", "everyone", "b", "amp", "commat", "64", "://", "\n\n"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=2), max_size=20).map("".join))
def test_no_text_becomes_markup_a_link_or_a_mention(text):
    line = f"“{inert(text)}”"
    [item] = html.fromstring(markdown(f"- {line}"))
    assert (len(item), item.text) == (0, line)
    assert not re.search(r"@|://|[a-z]\.[a-z]{2}|[\n\u202e]", line)


@pytest.mark.parametrize(
    "text",
    ["At 10:30 the U.S. raised it by 3.5%, and/or (some say) more: R&D.", "می‌خواهم", "码头。船"],
)
def test_ordinary_prose_is_left_as_it_is(text):
    assert inert(text) == text
