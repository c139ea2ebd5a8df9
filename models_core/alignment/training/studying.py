"""Gathers the evidence on example threads, for several recipes at once."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache

from threadpoolctl import threadpool_limits

from models_core import usable_cores
from models_core.alignment.background import fit_background
from models_core.alignment.evidence.gather import Gatherer
from models_core.alignment.training.examples import Example
from models_core.alignment.training.lessons import Lesson
from models_core.alignment.training.recipes import Recipe
from models_core.encoder import Encoder


def study(
    families: Sequence[Sequence[Example]], recipes: Mapping[str, Recipe], encoder: Encoder | None
) -> dict[str, list[list[Lesson]]]:
    """Each recipe's lessons, shaped like `families`.

    A family is a thread and then its altered copies, whose texts are encoded once between them.
    """
    threads = [family[0].thread for family in families]
    methods = {recipe.method for recipe in recipes.values()}
    backgrounds = {method: fit_background(threads, method=method) for method in methods}

    def learn(example: Example, recipe: Recipe, encoder: Encoder | None) -> Lesson:
        background, used = backgrounds[recipe.method], encoder if recipe.encoder else None
        evidence = Gatherer(example.thread, background, recipe.shortlist, used).gather()
        return Lesson(evidence, example.answers, example.hardship)

    def learn_all(family: Sequence[Example]) -> dict[str, list[Lesson]]:
        remembering = encoder and _remembering(encoder)
        return {
            name: [learn(example, recipe, remembering) for example in family]
            for name, recipe in recipes.items()
        }

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(usable_cores()) as workers:
        done = list(workers.map(learn_all, families))
    return {name: [lessons[name] for lessons in done] for name in recipes}


def _remembering(encoder: Encoder) -> Encoder:
    """The same model, with a memory that lasts as long as the copy."""
    twin = copy(encoder)
    twin.encode_one = cache(encoder.encode_one)  # type: ignore[method-assign]
    return twin
