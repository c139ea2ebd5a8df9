"""Other libraries' clusters of short texts. The topic models get our own terms."""

import numpy as np
from sklearn.cluster import KMeans

from models_core.text.vocabulary import Vocabulary
from models_core.themes.texts import Texts


def minilm_kmeans(texts: Texts, k: int) -> np.ndarray:
    return KMeans(k, n_init=3, random_state=0).fit_predict(texts.vectors)


def tomotopy_lda(texts: Texts, k: int) -> np.ndarray:
    import tomotopy

    model = tomotopy.LDAModel(k=k, seed=0)
    for terms in texts.terms:
        model.add_doc(terms or ["(empty)"])
    model.train(500, workers=1)
    return np.array([np.argmax(document.get_topic_dist()) for document in model.docs])


def bitermplus_btm(texts: Texts, k: int) -> np.ndarray:
    import bitermplus

    joined = [" ".join(terms) or "(empty)" for terms in texts.terms]
    counts, vocabulary, _ = bitermplus.get_words_freqs(joined, token_pattern=r"\S+")
    documents = bitermplus.get_vectorized_docs(joined, vocabulary)
    model = bitermplus.BTM(counts, vocabulary, T=k, alpha=50 / k, beta=0.01, seed=1)
    model.fit(bitermplus.get_biterms(documents), iterations=100, verbose=False)
    return model.transform(documents, verbose=False).argmax(axis=1)


def gensim_lda(texts: Texts, k: int) -> np.ndarray:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    vocabulary = Vocabulary.of(texts.terms)
    counts = vocabulary.encode(texts.terms).counts(len(vocabulary))
    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    names = dict(enumerate(vocabulary.terms))
    model = LdaModel(corpus, k, names, passes=10, eval_every=None, random_state=0)
    return model.inference(corpus)[0].argmax(axis=1)
