"""Which of the papers' claims about short-text models hold here."""

from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from benchmarks.common import print_table, timed
from benchmarks.short_texts import parser_with_cache, real_comments, sentence_vectors, short_set
from models_core.themes.catalogue import model_class
from models_core.themes.cover import SemanticCover
from models_core.themes.lda import LDA
from models_core.themes.measures import measure
from models_core.themes.model import ThemeModel
from models_core.themes.texts import Texts

OUTLET_STEP = 4  # every fourth of the sixteen, by size
COMMENTS = 24_000
SHOWN = ["umass_sum", "npmi", "uniqueness", "word_frequency"]
HEADINGS = ["UMass (summed)", "NPMI", "Uniqueness", "Word frequency"]


def figures(topics: list[list[str]], texts: Texts) -> list[float]:
    measured = measure(topics, texts)
    return [measured[name] or 0.0 for name in SHOWN]


def feature_btm(data: Path) -> None:
    """Anggai et al.: Feature BTM is more coherent than BTM, and its clusters are more even."""
    rows = []
    for name in ("tweet", "googlenews-t"):
        texts = Texts(short_set(data, name)[0])
        for k in (10, 100):
            for method in ("btm", "feature-btm"):
                models = [model_class(method)(k, seed=seed).fit(texts) for seed in range(3)]
                means = np.mean([figures(model.topic_words(), texts) for model in models], axis=0)
                largest = np.mean([_largest_share(model) for model in models])
                rows.append([name, k, method, *means, largest])
    print_table(["Texts", "K", "Model", *HEADINGS, "Largest cluster"], rows)


def _largest_share(model: ThemeModel) -> float:
    return np.bincount(model.assignments_ + 1)[1:].max() / len(model.assignments_)


def cover_coherence(data: Path) -> None:
    """Venkatesaramani et al.: on one outlet's health tweets the cover is more coherent than LDA."""
    tweets, outlets = short_set(data, "health-tweets", "outlet")
    names, sizes = np.unique(outlets, return_counts=True)
    rows = []
    for outlet in names[np.argsort(sizes, kind="stable")[::OUTLET_STEP]]:
        texts = Texts([text for text, own in zip(tweets, outlets, strict=True) if own == outlet])
        results: dict[str, list[list[float]]] = {"cover": [], "lda": []}
        for k in (5, 15, 25):
            covers = SemanticCover(k).fit(texts).topic_words()
            # A sum over word pairs favours short lists, so LDA's are cut to the covers' lengths.
            lda = LDA(k).fit(texts).topic_words()
            as_long = [words[: len(cover)] for words, cover in zip(lda, covers, strict=True)]
            results["cover"].append(figures(covers, texts))
            results["lda"].append(figures(as_long, texts))
        for method, values in results.items():
            rows.append([outlet, len(texts), method, *np.mean(values, axis=0)])
    print_table(["Outlet", "Tweets", "Model, mean of K 5, 15, 25", *HEADINGS], rows)


def spam_classification(data: Path) -> None:
    """Venkatesaramani et al.: a linear classifier does about as well on either model's output."""
    messages, labels = short_set(data, "sms-spam")
    texts, is_spam = Texts(messages), np.array(labels) == "spam"

    def accuracy(features: np.ndarray) -> float:
        splits = (
            train_test_split(features, is_spam, test_size=0.4, random_state=seed)
            for seed in range(5)
        )
        scores = [
            LinearSVC().fit(train, known).score(test, truth) for train, test, known, truth in splits
        ]
        return float(np.mean(scores))

    rows = []
    for k in (5, 15, 25):
        cover = SemanticCover(k).fit(texts)
        # A message's features are the cover words of its cluster.
        cover_words = cover.shares_ @ (cover.word_weights_ > 0)
        cover_words = cover_words[:, cover_words.any(axis=0)]
        lda = LDA(k).fit(texts)
        rows.append([k, accuracy(cover_words), accuracy(lda.shares_), 1 - is_spam.mean()])
    print_table(["K", "Cover", "LDA", "Always “ham”"], rows)


def neural_models(data: Path, cache: Path | None) -> None:
    """Gao et al.: LDA, ETM and the distilled model, on as many comments as they had."""
    comments = real_comments(data)[:COMMENTS]
    texts = Texts(comments, vectors=sentence_vectors("comments", comments, cache))
    LDA(2, sweeps=1).fit(texts)  # Tokenises and compiles, which no model should be charged for.
    rows = []
    for k in (10, 25, 50):
        for method in ("lda", "etm", "kd"):
            model = model_class(method)(k, sweeps=None if method == "lda" else 20)
            seconds = timed(partial(model.fit, texts))[1]
            rows.append([k, method, *figures(model.topic_words(), texts), round(seconds)])
    print_table(["K", "Model", *HEADINGS, "Seconds"], rows)
    print("The first K includes ETM's word vectors and the distilled model's teacher.")


def main() -> None:
    parser = parser_with_cache(__doc__)
    parser.add_argument(
        "--claims",
        nargs="+",
        choices=["btm", "cover", "spam", "neural"],
        default=["btm", "cover", "spam"],
        help="neural needs PyTorch and takes minutes",
    )
    arguments = parser.parse_args()
    claims = {"btm": feature_btm, "cover": cover_coherence, "spam": spam_classification}
    for claim in arguments.claims:
        if claim == "neural":
            neural_models(arguments.data, arguments.cache)
        else:
            claims[claim](arguments.data)


if __name__ == "__main__":
    main()
