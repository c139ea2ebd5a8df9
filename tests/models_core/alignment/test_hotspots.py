import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_core.alignment.hotspots import heat, representatives


def test_a_comment_shares_its_probability_among_its_places():
    found = heat([([(0, 0.5)], ""), ([(0, 0.9), (2, 0.3)], ""), ([], "")], 4)
    assert found.heat.tolist() == pytest.approx([0.5 + 0.675, 0, 0.225, 0])
    assert found.readers.tolist() == [2, 0, 1, 0]


places = st.dictionaries(st.integers(0, 19), st.floats(0, 1), max_size=3).map(dict.items).map(list)


@given(st.lists(places))
def test_one_reader_cannot_make_a_sentence_stand_out(comments):
    found = heat([(each, "Ines") for each in comments], 20)
    assert found.readers.max() <= 1
    assert not found.stands_out.any()


def test_a_sentence_stands_out_where_readers_gather_and_none_where_they_spread_evenly():
    spread = [([(sentence, 0.9)], "") for sentence in range(10) for _ in range(3)]
    assert not heat(spread, 10).stands_out.any()
    gathered = heat(spread + [([(4, 0.8)], reader) for reader in "abcdef"], 10)
    assert np.flatnonzero(gathered.stands_out).tolist() == [4]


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
