"""Word vectors learned from the texts themselves."""

import numpy as np

from models_core.text.vocabulary import Vocabulary
from models_core.themes.texts import Texts

_WINDOW = 4


def skip_gram_vectors(
    texts: Texts, vocabulary: Vocabulary, dimensions: int, passes: int, seed: int
) -> np.ndarray:
    """float32 (vocabulary, dimensions). Kept with the texts, since they do not depend on K."""
    key = ("skip-gram", len(vocabulary), dimensions, passes, seed)
    if key not in texts.shared:
        from gensim.models import Word2Vec

        known = [[term for term in terms if term in vocabulary.index] for terms in texts.terms]
        # One worker, because gensim's threads race and the seed would no longer fix the result.
        model = Word2Vec(
            known,
            vector_size=dimensions,
            window=_WINDOW,
            sg=1,
            min_count=1,
            epochs=passes,
            seed=seed,
            workers=1,
        )
        vectors = model.wv[vocabulary.terms]
        # Learned from few texts, they all point nearly the same way; what differs is the meaning.
        texts.shared[key] = vectors - vectors.mean(axis=0)
    return texts.shared[key]
