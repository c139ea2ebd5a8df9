import numpy as np
import pytest

from models_core.alignment.encodings import Details, pack, unpack
from models_core.text.tfidf import unit_rows


@pytest.mark.parametrize(("passages", "sentences"), [(0, 1), (1, 20), (5, 32), (3, 300)])
def test_an_encoding_comes_back_nearly_as_it_was_whatever_the_slots(passages, sentences):
    chance = np.random.default_rng(sentences)
    vector = unit_rows(chance.normal(size=384))
    own = unit_rows(vector + unit_rows(chance.normal(size=(passages, 384))))
    spans = [(10 * number, 10 * number + 9) for number in range(passages)]
    matches, slots = chance.normal(size=(7, sentences)), chance.permutation(sentences + 5)[5:]
    encoding = pack(vector, Details(spans, own, matches, np.array([0.25])), slots)
    assert len(encoding.vector + encoding.details) < 720 + 150 * passages

    found_vector, found = unpack(encoding, np.r_[slots, 999])
    best = np.argsort(-matches[0])[:32]
    assert found_vector @ vector > 0.9999
    assert (found.spans, found.overall) == (spans, [0.25])
    assert ((found.passages * own).sum(axis=1) > 0.98).all()
    assert found.matches[:, best] == pytest.approx(matches[:, best], abs=0.02)
    assert found.matches[0, -1] <= np.median(matches[0]) + 0.02
