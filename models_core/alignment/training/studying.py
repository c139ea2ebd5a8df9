"""Gathers the evidence on example threads, for several recipes at once."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache

from threadpoolctl import threadpool_limits

from models_core.alignment.background import fit_background
from models_core.alignment.evidence.gather import Gatherer
from models_core.alignment.training.examples import Example
from models_core.alignment.training.lessons import Lesson
from models_core.alignment.training.recipes import Recipe
from models_core.cores import usable_cores
from models_core.encoder import Encoder


def study(
    versions: Sequence[Sequence[Example]], recipes: Mapping[str, Recipe], encoder: Encoder | None
) -> dict[str, list[list[Lesson]]]:
    """Each recipe's lessons on each version of the same threads. A text is encoded once."""
    threads = [example.thread for example in versions[0]]
    methods = {recipe.method for recipe in recipes.values()}
    backgrounds = {method: fit_background(threads, method=method) for method in methods}

    def gather(examples: tuple[Example, ...]) -> dict[str, list[Lesson]]:
        remembering = encoder and _remembering(encoder)
        lessons: dict[str, list[Lesson]] = {name: [] for name in recipes}
        for name, recipe in recipes.items():
            used = remembering if recipe.encoder else None
            for example in examples:
                gatherer = Gatherer(
                    example.thread, backgrounds[recipe.method], recipe.shortlist, used
                )
                lessons[name].append(Lesson(gatherer.gather(), example.answers))
        return lessons

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(usable_cores()) as workers:
        done = list(workers.map(gather, zip(*versions, strict=True)))
    return {
        name: [[each[name][version] for each in done] for version in range(len(versions))]
        for name in recipes
    }


def _remembering(encoder: Encoder) -> Encoder:
    """The same model, with a memory that lasts as long as the copy."""
    twin = copy(encoder)
    twin.encode_one = cache(encoder.encode_one)  # type: ignore[method-assign]
    return twin
