import math

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from models_core import quality
from models_core.quality import Reference

PETS = Reference([["cat", "dog", "cat"], ["cat", "dog"], ["cat"], ["tax"], []])


@pytest.mark.parametrize(("name", "measure"), [("u_mass", quality.umass), ("c_npmi", quality.npmi)])
def test_coherence_agrees_with_gensim(name, measure):
    random = np.random.default_rng(0)
    documents = [
        [f"w{n}" for n in random.zipf(1.3, random.integers(1, 12)) % 60] for _ in range(300)
    ]
    dictionary = Dictionary(documents)
    topics = [random.choice(list(dictionary.token2id), 8, replace=False).tolist() for _ in range(6)]
    theirs = CoherenceModel(
        topics=topics,
        texts=documents,
        dictionary=dictionary,
        coherence=name,
        window_size=100,  # longer than any document
        processes=1,
    )
    assert measure(topics, Reference(documents)) == pytest.approx(theirs.get_coherence_per_topic())


def test_the_published_umass_sums_smoothed_ratios_to_the_better_word():
    expected = math.log(3 / 3) + math.log(1 / 3) + math.log(1 / 2)
    assert quality.umass_sum([["cat", "dog", "tax"]], PETS) == pytest.approx([expected])


def test_unknown_words_are_left_out_and_too_few_words_score_nan():
    scores = quality.npmi([["cat", "dog"], ["cat", "emu", "dog"], ["cat", "emu"], []], PETS)
    assert scores[0] == scores[1] > 0
    assert np.isnan(scores[2:]).all()


def test_words_in_every_document_are_not_called_opposites():
    assert quality.npmi([["a", "b"]], Reference([["a", "b"]])) == [0]


def test_word_frequency_counts_documents_not_uses():
    assert quality.word_frequency([["cat", "tax"]], PETS) == [2]


def test_uniqueness_and_diversity_fall_as_topics_share_words():
    topics = [list("abcde"), list("abxyz"), list("pqrst")]
    assert quality.uniqueness(topics) == pytest.approx([0.8, 0.8, 1])
    assert quality.diversity(topics) == pytest.approx(1 - 0.4 / 3)
    assert math.isnan(quality.diversity(topics[:1]))
