"""B-cubed F1 of stories, cross-validated by story, and the coefficients fitted on everything."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from dateutil.parser import isoparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.common import argument_parser, print_table, read_rows
from models_core.encoder import Encoder
from models_core.stories.features import Articles, PairFeatures, pair_features
from models_core.stories.grouping import find_stories, group_by_probability, labels_of
from models_core.stories.index import TfidfIndex
from models_core.stories.terms import (
    boilerplate_terms,
    opening_of,
    term_weights,
    without_boilerplate,
)

SETS = ("roundups", "events")
FOLDS = 5
# Nearly every article of both sets has a partner, and most in a real corpus have none. Thinned
# copies leave many alone, so that the model does not learn to pair each with its nearest.
KEPT_SHARES = (1, 0.5, 0.5, 0.25, 0.25, 0.1)


class Labelled(NamedTuple):
    articles: Articles
    stories: np.ndarray

    def thinned(self, share: float, random: np.random.Generator) -> "Labelled":
        kept = np.sort(random.permutation(len(self.stories))[: int(share * len(self.stories))])
        terms, days, vectors = self.articles
        vectors = None if vectors is None else vectors[kept]
        return Labelled(Articles([terms[n] for n in kept], days[kept], vectors), self.stories[kept])


def read_set(folder: Path) -> tuple[Labelled, list[str]]:
    rows = read_rows(folder / "articles.jsonl.xz")
    answers = {row["id"]: row["story"] for row in read_rows(folder / "answers.jsonl.xz")}
    times = [isoparse(each["published"]).replace(tzinfo=None) for each in rows]
    terms = [term_weights(each["title"], each["text"]) for each in rows]
    outlets = np.unique([each["outlet"] for each in rows], return_inverse=True)[1].tolist()
    articles = Articles(
        without_boilerplate(terms, outlets, boilerplate_terms(terms, outlets)),
        np.array([(time - times[0]).total_seconds() / 86400 for time in times]),
        Encoder().encode([opening_of(each["title"], each["text"]) for each in rows]),
    )
    stories = np.unique([answers[each["id"]] for each in rows], return_inverse=True)[1]
    return Labelled(articles, stories), [f"{each['title']} {each['text']}" for each in rows]


def bcubed_f1(truth: np.ndarray, found: np.ndarray) -> float:
    pairs = list(zip(truth, found, strict=True))
    both = Counter(pairs)
    shared = np.array([both[pair] for pair in pairs])
    precision, recall = (np.mean(shared / np.bincount(side)[side]) for side in (found, truth))
    return float(2 * precision * recall / (precision + recall))


def fit(samples: list[tuple[PairFeatures, np.ndarray]], held_out: int = -1) -> LogisticRegression:
    features, answers = [], []
    for (first, second, values), stories in samples:
        seen = (stories[first] % FOLDS != held_out) & (stories[second] % FOLDS != held_out)
        features.append(values[seen])
        answers.append((stories[first] == stories[second])[seen])
    model = LogisticRegression(C=10, solver="newton-cholesky")
    return model.fit(np.vstack(features), np.hstack(answers))


def cross_validate(sets: list[Labelled]) -> tuple[np.ndarray, LogisticRegression]:
    """F1 by set and kept share. No pair is scored by a model that saw its first article's story."""
    random = np.random.default_rng(0)
    copies = [each.thinned(share, random) for each in sets for share in KEPT_SHARES]
    indexes = [TfidfIndex(articles.terms) for articles, _ in copies]
    samples = [
        (pair_features(articles, index), stories)
        for (articles, stories), index in zip(copies, indexes, strict=True)
    ]
    models, scores = [fit(samples, fold) for fold in range(FOLDS)], []
    for (pairs, stories), index, (articles, _) in zip(samples, indexes, copies, strict=True):
        by_fold = [model.predict_proba(pairs.features)[:, 1] for model in models]
        probabilities = np.choose(stories[pairs.first] % FOLDS, by_fold)
        groups = group_by_probability(index, articles.days, pairs, probabilities)
        scores.append(bcubed_f1(stories, labels_of(len(stories), [g.members for g in groups])))
    return np.reshape(scores, (len(sets), -1)), fit(samples)


def shipped_score(labelled: Labelled, with_encoder: bool) -> float:
    articles = labelled.articles if with_encoder else labelled.articles._replace(vectors=None)
    groups = [group.members for group in find_stories(articles)]
    return bcubed_f1(labelled.stories, labels_of(len(labelled.stories), groups))


def best_plain_score(vectors: np.ndarray, stories: np.ndarray) -> float:
    """Average-link clustering of all pairs, at the threshold that suits this very set."""
    distances = np.maximum(1 - vectors @ vectors.T, 0)
    clusterings = (
        AgglomerativeClustering(
            None, metric="precomputed", linkage="average", distance_threshold=cut
        )
        for cut in np.arange(0.2, 0.95, 0.025)
    )
    return max(bcubed_f1(stories, each.fit_predict(distances)) for each in clusterings)


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    read = [read_set(data / "stories" / name) for name in SETS]
    sets = [labelled for labelled, _ in read]
    scores, model = cross_validate(sets)
    tfidf = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    rows = {
        "Topicsite, cross-validated": scores[:, 0],
        "Topicsite, cross-validated, half the articles": scores[:, 1:3].mean(axis=1),
        "Topicsite, shipped coefficients": [shipped_score(each, True) for each in sets],
        "The same without the encoder": [shipped_score(each, False) for each in sets],
        "TF-IDF, each set's best threshold": [
            best_plain_score(tfidf.fit_transform(texts).toarray(), each.stories)
            for each, texts in read
        ],
        "MiniLM, each set's best threshold": [
            best_plain_score(np.asarray(each.articles.vectors), each.stories) for each in sets
        ],
    }
    print_table(["B-cubed F1", *SETS], [[name, *values] for name, values in rows.items()])
    print("COEFFICIENTS =", tuple(np.append(model.coef_, model.intercept_).round(2).tolist()))


if __name__ == "__main__":
    main()
