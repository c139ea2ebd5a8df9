"""How well the default theme model recovers known groups of short texts (NMI), beside its peers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks import themes_peers as peers
from benchmarks.common import print_table, read_rows, timed
from benchmarks.short_texts import parser_with_cache, sentence_vectors, short_set
from models_core.themes.auto.model import AutoThemes
from models_core.themes.texts import Texts

Clusterer = Callable[[Texts, int], np.ndarray]


def auto(texts: Texts, k: int) -> np.ndarray:
    return AutoThemes(k).fit(texts).assignments_


def auto_choosing_k(texts: Texts, k: int) -> np.ndarray:
    return AutoThemes().fit(texts).assignments_


def auto_without_encoder(texts: Texts, k: int) -> np.ndarray:
    return auto(Texts(texts.texts), k)


QUICK: dict[str, Clusterer] = {
    "`auto`": auto,
    "`auto`, choosing K": auto_choosing_k,
    "`auto`, without the encoder": auto_without_encoder,
    "MiniLM and k-means": peers.minilm_kmeans,
    "tomotopy LDA, 500 sweeps": peers.tomotopy_lda,
}
SLOW: dict[str, Clusterer] = {
    "bitermplus BTM, 100 sweeps": peers.bitermplus_btm,
    "gensim LDA, 10 passes": peers.gensim_lda,
}


def event_headlines(data: Path) -> tuple[list[str], list[str]]:
    """Many small groups, of five or six texts each."""
    folder = data / "stories" / "events"
    stories = {row["id"]: row["story"] for row in read_rows(folder / "answers.jsonl.xz")}
    articles = read_rows(folder / "articles.jsonl.xz")
    return [row["title"] for row in articles], [stories[row["id"]] for row in articles]


def main() -> None:
    parser = parser_with_cache(__doc__)
    parser.add_argument("--all-peers", action="store_true", help="add the two slow ones")
    arguments = parser.parse_args()
    clusterers = QUICK | SLOW if arguments.all_peers else QUICK
    names = ("tweet", "googlenews-t", "searchsnippets")
    sets = {name: short_set(arguments.data, name) for name in names}
    sets["event-headlines"] = event_headlines(arguments.data)

    header = ["NMI (clusters, seconds after encoding)"]
    rows = {title: [title] for title in clusterers}
    for name, (written, truth) in sets.items():
        k = len(set(truth))
        header.append(f"{name}, K {k}")
        texts = Texts(written, vectors=sentence_vectors(name, written, arguments.cache))
        for title, cluster in clusterers.items():
            found, seconds = timed(partial(cluster, texts, k))
            score = normalized_mutual_info_score(truth, found)
            rows[title].append(f"{score:.3f} ({len(set(found) - {-1})}, {seconds:.1f})")
    print_table(header, rows.values())


if __name__ == "__main__":
    main()
