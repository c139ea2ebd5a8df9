"""The sample newsroom and all other text here are fictional and model-written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.text.tokens import terms
from models_core.themes.anchored import find_themes
from models_core.themes.texts import Texts
from tests.models_core.themes.subjects import mixed
from topicsite.demo.sample import sample_outlets


@pytest.fixture(scope="module")
def bins(encoder):
    """The sample's longest thread, on rubbish collections."""
    threads = [article.threads[0] for outlet in sample_outlets() for article in outlet.articles]
    longest = max((thread.comments for thread in threads), key=len)
    return Texts([comment.text for comment in longest], encoder=encoder)


def test_a_long_thread_gets_the_themes_that_a_reader_would_name(bins):
    themes = find_themes(bins)
    parts = {part for theme in themes for part in theme.label}
    assert parts >= {"rats", "fly-tipping", "tax", "consultation"}
    assert not any("crowns" in part for part in parts)
    assert sum(len(theme.members) for theme in themes) < 0.8 * len(bins)


def test_a_word_that_unlike_texts_share_makes_no_theme():
    vectors = np.eye(40, dtype=np.float32)
    vectors[:5, 39] = 1
    written = 5 * ["The ferry."] + 10 * ["The clinic."] + 25 * ["Well."]
    themes = find_themes(Texts(written, vectors=vectors))
    assert [(theme.label, sorted(theme.members)) for theme in themes] == [
        (["ferry"], [0, 1, 2, 3, 4])
    ]


@given(
    st.lists(st.sampled_from([*mixed(8)[0], "", "Yes!", "🙂", "ferry"]) | st.text(), max_size=40),
    st.booleans(),
)
def test_most_of_a_themes_texts_use_its_label_and_none_is_in_two(written, with_vectors):
    letters = np.array([[text.count(each) for each in "ferynupl"] for text in written], np.float32)
    texts = Texts(written, vectors=letters.reshape(-1, 8) if with_vectors else None)
    themes = find_themes(texts)
    placed = [row for theme in themes for row in theme.members]
    assert len(placed) == len(set(placed))
    for theme in themes:
        label = set(terms(" ".join(theme.label)))
        using = [row for row in theme.members if label.intersection(texts.terms[row])]
        assert len(using) >= 0.6 * len(theme.members)
        assert theme.quoted in using
        assert theme.sentence in written[theme.quoted]
