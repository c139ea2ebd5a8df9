"""How well the `auto` theme model recovers known groups of short texts (NMI), beside its peers.

Each set is also scored with the settings that the other sets choose.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable
from email.parser import HeaderParser
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks import themes_peers as peers
from benchmarks.common import print_table, read_rows
from benchmarks.short_texts import parser_with_cache, sentence_vectors, short_set
from models_core.themes.auto.model import AutoThemes, Tuning
from models_core.themes.texts import Texts

Grouped = tuple[list[str], list[str]]
Settings = frozenset[tuple[str, float]]  # those that differ from the defaults

ALTERNATIVES = {
    "sweeps": (1, 3),
    "neighbours": (8, 20),
    "tfidf_weight": (0.1, 0.5),
    "nearly_best": (0.96,),
    "least_size": (0, 0.15),
    "own_share": (0.5, 0.9),
    "shrinkage": (0.2, 1.5),
    "word_weight": (0, 1),
}
PEERS: dict[str, Callable[[Texts, int], np.ndarray]] = {
    "`auto`, without the encoder": lambda texts, k: (
        AutoThemes(k).fit(Texts(texts.texts)).assignments_
    ),
    "tomotopy LDA, 500 sweeps": peers.tomotopy_lda,
    "bitermplus BTM, 100 sweeps": peers.bitermplus_btm,
    "gensim LDA, 10 passes": peers.gensim_lda,
}
DEBIAN_SECTIONS = {
    "debian-languages": "python perl haskell ruby java rust golang php ocaml lisp gnu-r javascript",
    "debian-uses": "games sound mail fonts graphics video math editors database hamradio "
    "electronics vcs web net text science",
}


def headlines(folder: Path, field: str, groups: int | None = None) -> Grouped:
    """Of the articles in the largest groups."""
    truth = {row["id"]: row[field] for row in read_rows(folder / "answers.jsonl.xz")}
    largest = dict(Counter(truth.values()).most_common(groups))
    rows = [row for row in read_rows(folder / "articles.jsonl.xz") if truth[row["id"]] in largest]
    return [row["title"] for row in rows], [truth[row["id"]] for row in rows]


def package_summaries(index: Path, sections: list[str]) -> Grouped:
    """Up to 250 a section: even groups, which the packages' other likenesses cut across."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for record in map(HeaderParser().parsestr, index.read_text("utf8").strip().split("\n\n")):
        source = record.get("Source", record["Package"]).split()[0]
        found[record["Section"]].setdefault(source, record.get("Description", ""))
    rows = [
        (text, name)
        for name in sections
        for text in random.Random(0).sample(
            sorted(found[name].values()), min(250, len(found[name]))
        )
    ]
    return [text for text, _ in rows], [name for _, name in rows]


def main() -> None:
    parser = parser_with_cache(__doc__)
    parser.add_argument("--debian", type=Path, help="the output of `apt-cache dumpavail`")
    parser.add_argument("--most", type=int, default=5000, help="larger sets are sampled")
    parser.add_argument("--all-peers", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    grouped = {name: short_set(data, name) for name in ("tweet", "googlenews-t", "searchsnippets")}
    grouped["event-headlines"] = headlines(data / "stories" / "events", "story")
    grouped["subject-headlines"] = headlines(data / "outlets", "topic", 20)
    for name, sections in DEBIAN_SECTIONS.items() if arguments.debian else ():
        grouped[name] = package_summaries(arguments.debian, sections.split())

    sets, truths = {}, {}
    for name, (written, truth) in grouped.items():
        vectors = sentence_vectors(name, written, arguments.cache)
        rows = np.sort(np.random.default_rng(0).permutation(len(written))[: arguments.most])
        sets[name] = Texts([written[row] for row in rows], vectors=vectors[rows])
        truths[name] = [truth[row] for row in rows]
    ks = {name: len(set(truth)) for name, truth in truths.items()}

    def score(name: str, found: np.ndarray) -> float:
        return normalized_mutual_info_score(truths[name], found)

    @cache
    def auto(name: str, k: int | None, settings: Settings = frozenset()) -> tuple[float, int]:
        values: dict[str, Any] = dict(settings)
        model = AutoThemes(k, sweeps=values.pop("sweeps", None), tuning=Tuning(**values))
        return score(name, model.fit(sets[name]).assignments_), model.k

    def chosen_on(names: list[str]) -> Settings:
        """Each setting's best value while the others keep their defaults."""

        def total(settings: Settings) -> float:
            return sum(auto(name, k, settings)[0] for name in names for k in (ks[name], None))

        best = [
            max([frozenset(), *(frozenset({(setting, value)}) for value in values)], key=total)
            for setting, values in ALTERNATIVES.items()
        ]
        return frozenset().union(*best)

    table: dict[str, list[object]] = defaultdict(list)
    for name, k in ks.items():
        settings = chosen_on([other for other in sets if other != name])
        print(f"Without {name}: {dict(sorted(settings))}", flush=True)
        free, count = auto(name, None, settings)
        figures = {
            "Texts; true K": f"{len(sets[name]):,}; {k}",
            "`auto`": auto(name, k)[0],
            "`auto`, this set left out": auto(name, k, settings)[0],
            "MiniLM and k-means": score(name, peers.minilm_kmeans(sets[name], k)),
            "`auto` choosing K": "{:.3f} ({})".format(*auto(name, None)),
            "`auto` choosing K, this set left out": f"{free:.3f} ({count})",
            "MiniLM and k-means at that K": score(name, peers.minilm_kmeans(sets[name], count)),
        }
        for title, cluster in PEERS.items() if arguments.all_peers else ():
            figures[title] = score(name, cluster(sets[name], k))
        for title, figure in figures.items():
            table[title].append(figure)
    print(f"On all: {dict(sorted(chosen_on(list(sets))))}")
    print_table(["NMI", *sets], [[title, *figures] for title, figures in table.items()])


if __name__ == "__main__":
    main()
