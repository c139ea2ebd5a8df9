"""Scores a language model, and the built-in one, on a fictional and model-labelled thread."""

import json
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from models_core.alignment.thread import Comment, Thread, ThreadAnalysis
from models_core.llm.reading import Ask, Judgement, Unusable, find_claim, find_points, judge

_LABELLED = Path(__file__).with_name("examination.json")
_STANCE = "Stance"
_LEAST_STANCE = 0.6


class Result(NamedTuple):
    scores: list[tuple[str, float, float | None]]
    """Each task, with the model's F1 and the built-in one's."""
    failure: str
    """Why it may not be used. Empty if it passed."""


def labelled_thread() -> tuple[Thread, dict[int, Judgement]]:
    stored = json.loads(_LABELLED.read_text(encoding="utf8"))
    comments, answers = [], {}
    for at, row in enumerate(stored["comments"]):
        parent, label, sentences, point, stance, kinds, text = row
        comments.append(Comment(text, parent, parent is not None))
        answers[at] = Judgement(label, sentences, point, stance, dict.fromkeys(kinds, (0, 0)))
    return Thread(stored["title"], stored["sentences"], comments), answers


def examine(ask: Ask, built_in: ThreadAnalysis) -> Result:
    """`built_in` is the analysis of `labelled_thread`'s thread."""
    thread, answers = labelled_thread()
    claim = find_claim(thread, ask)
    points = find_points(thread, claim, ask)
    try:
        given, failure = judge(thread, claim, points, list(answers), ask), ""
    except Unusable as error:
        given, failure = {}, f"its answer {error}"
    theirs, ours = _scores(given, answers), _scores(_judgements(built_in), answers)
    del ours[_STANCE]
    mean, to_beat = fmean(theirs[task] for task in ours), fmean(ours.values())
    if not failure and mean <= to_beat:
        failure = f"its mean score of {mean:.2f} does not beat the built-in model’s {to_beat:.2f}"
    if not failure and theirs[_STANCE] < _LEAST_STANCE:
        failure = f"it scores {theirs[_STANCE]:.2f} on stance, where {_LEAST_STANCE} is needed"
    return Result([(task, score, ours.get(task)) for task, score in theirs.items()], failure)


def _judgements(analysis: ThreadAnalysis) -> dict[int, Judgement]:
    point_of = {at: n for n, point in enumerate(analysis.points) for at in point.members}
    found = {}
    for at, verdict in enumerate(analysis.verdicts):
        highlights = analysis.highlights[at] if analysis.highlights else {}
        kinds = {kind: each.phrase for kind, each in highlights.items() if each.phrase}
        sentences = [verdict.near.sentence] if verdict.near else []
        found[at] = Judgement(verdict.label, sentences, point_of.get(at), "neither", kinds)
    return found


def _scores(given: Mapping[int, Judgement], answers: Mapping[int, Judgement]) -> dict[str, float]:
    def place(at: int, judgement: Judgement) -> int:
        """Any of the right sentences counts as the best of them."""
        first, right = judgement.sentences[0], answers[at].sentences
        return right[0] if first in right else first

    def claims(of: Mapping[int, Judgement]) -> dict[str, Iterable[object]]:
        making = [at for at in sorted(of) if of[at].point is not None]
        return {
            "Passages": [(at, place(at, each)) for at, each in of.items() if each.sentences],
            "Off-topic": [at for at, each in of.items() if each.label == "irrelevant"],
            "Points": [(a, b) for a, b in combinations(making, 2) if of[a].point == of[b].point],
            "Shortlists": [(at, kind) for at, each in of.items() for kind in each.kinds],
            _STANCE: [(at, each.stance) for at, each in of.items() if each.stance != "neither"],
        }

    found = claims(given)
    return {task: _f1({*found[task]}, {*wanted}) for task, wanted in claims(answers).items()}


def _f1(found: set[object], wanted: set[object]) -> float:
    return 2 * len(found & wanted) / (len(found) + len(wanted))
