"""The accuracy of verdicts on threads with answers, with intervals from resampling articles."""

import bisect
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from models_core.alignment.thread import Verdict
from models_core.alignment.training.data import AnnotatedThread
from models_core.text.tokens import sentence_spans

FIGURES = (
    "link_f1",
    "specific_f1",
    "removed_quote_top1",
    "hotspot_top1",
    "relevance_auc",
    "irrelevant_f1",
    "wrongly_hidden",
    "stray_caught",
    "spam_caught",
)
_RESAMPLES = 300


class Tally(NamedTuple):
    """One article's part in each figure."""

    above: Counter[str]
    below: Counter[str]
    on_topic: list[float]
    off_topic: list[float]

    def add(self, figure: str, right: int, out_of: int = 1) -> None:
        self.above[figure] += right
        self.below[figure] += out_of


def tally(example: AnnotatedThread, key: dict[str, Any], verdicts: Sequence[Verdict]) -> Tally:
    """Sentences are compared in the numbering of `key`, the article's row of answers."""
    ends = [end for _, end in key["sentences"]]
    spans = sentence_spans(example.article["text"])
    numbers = [bisect.bisect_right(ends, (start + end) // 2) for start, end in spans]
    counts = Tally(Counter(), Counter(), [], [])
    heat: dict[int, float] = {}
    true_heat: Counter[int] = Counter()
    for comment, verdict in zip(example.article["comments"], verdicts, strict=True):
        hidden = verdict.label == "irrelevant"
        if quoted := key["quoted"].get(comment["id"]):
            counts.add("removed_quote_top1", numbers[verdict.nearest or 0] in quoted)
        if kind := key["planted"].get(comment["id"]):
            counts.add(f"{kind}_caught", hidden)
        if not (truth := key["labels"].get(comment["id"])):
            continue
        links = {numbers[link.sentence] for link in verdict.links}
        heat |= {number: heat.get(number, 0) + 1 / len(links) for number in links}
        true_heat.update(truth["sentences"])
        true_links = set(truth["sentences"])
        counts.add("link_f1", 2 * len(links & true_links), len(links) + len(true_links))
        for label in ("specific", "irrelevant"):
            found, targets = verdict.label == label, truth["label"] == label
            counts.add(f"{label}_f1", 2 * (found and targets), found + targets)
        if truth["label"] == "irrelevant":
            counts.off_topic.append(verdict.relevance)
        else:
            counts.on_topic.append(verdict.relevance)
            counts.add("wrongly_hidden", hidden)
    if (peak := max(true_heat.values(), default=0)) >= 2:
        hottest = min(heat, key=lambda number: (-heat[number], number), default=-1)
        counts.add("hotspot_top1", true_heat[hottest] >= max(2, peak - 1))
    return counts


def figures(tallies: Sequence[Tally]) -> list[float]:
    on_topic = [relevance for each in tallies for relevance in each.on_topic]
    off_topic = [relevance for each in tallies for relevance in each.off_topic]
    ranks = rankdata(on_topic + off_topic)[: len(on_topic)]

    def figure(name: str) -> float:
        if name == "relevance_auc":
            return float(ranks.mean() - (len(on_topic) + 1) / 2) / len(off_topic)
        return sum(t.above[name] for t in tallies) / max(sum(t.below[name] for t in tallies), 1)

    return list(map(figure, FIGURES))


def with_intervals(tallies: Sequence[Tally]) -> list[str]:
    """Each figure with its 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(tallies), size=(_RESAMPLES, len(tallies)))
    resampled = [figures([tallies[number] for number in draw]) for draw in draws]
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
    cells = zip(figures(tallies), lows, highs, strict=True)
    return [f"{value:.3f} ({low:.2f}–{high:.2f})" for value, low, high in cells]
