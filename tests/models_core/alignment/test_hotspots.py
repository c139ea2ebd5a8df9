import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.alignment.hotspots import heat, representatives


def test_each_comment_spreads_one_unit_over_its_links():
    assert heat([[0], [0, 2], []], 4).tolist() == [1.5, 0, 0.5, 0]


@given(st.lists(st.lists(st.integers(0, 5), unique=True)))
def test_heat_adds_up_to_the_number_of_specific_comments(links):
    assert heat(links, 6).sum() == pytest.approx(sum(map(bool, links)))


@pytest.mark.parametrize(
    "vectors", [None, np.array([[1, 0.4, 0], [1, 0, 0], [1, -0.4, 0], [0, 0, 1]])]
)
def test_the_picks_cover_different_views_the_commonest_first(vectors):
    texts = [
        "> The ferry will stop.\n\nTickets were always expensive",
        "> The ferry will stop.\n\nTickets were always expensive for families",
        "> The ferry will stop.\n\nTickets were expensive for families",
        "> The ferry will stop.\n\nThink about those sailors losing their work",
    ]
    assert representatives(texts, [0.9] * 4, vectors, count=2) == [1, 3]


@given(st.lists(st.sampled_from(["", "yes", "quite right", "fares too high", "🙂"]), max_size=9))
def test_no_text_is_picked_twice(texts):
    picked = [texts[at] for at in representatives(texts, [0.5] * len(texts))]
    assert len(picked) == len(set(picked)) == min(3, len(set(texts)))
