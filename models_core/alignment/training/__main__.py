"""Refits the linker's coefficients: python -m models_core.alignment.training FOLDER..."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from models_core.alignment.judge import COEFFICIENTS
from models_core.alignment.linker import encoder_sample
from models_core.alignment.training.examples import read_examples
from models_core.alignment.training.fitting import fit_judge
from models_core.alignment.training.lessons import Lesson
from models_core.alignment.training.recipes import RECIPES
from models_core.alignment.training.studying import study
from models_core.alignment.training.variants import to_learn_from
from models_core.encoder import DEFAULT_MODEL, Encoder, EncoderUnavailable


def refit(folders: list[Path], models: list[str], encoder: Encoder | None, out: Path) -> None:
    lessons: dict[str, list[Lesson]] = {model: [] for model in models}
    for folder in folders:
        print(f"Reading {folder}", file=sys.stderr)
        examples = read_examples(folder)
        recipes = {model: RECIPES[model] for model in models}
        if not any(example.is_labelled for example in examples):
            # Only the encoder's directions have enough weights to gain from unlabelled threads.
            recipes = {model: recipe for model, recipe in recipes.items() if recipe.encoder}
        for model, families in study(list(map(to_learn_from, examples)), recipes, encoder).items():
            lessons[model] += [lesson for family in families for lesson in family]
    out.mkdir(parents=True, exist_ok=True)
    for model in models:
        judge = fit_judge(RECIPES[model], lessons[model])
        if encoder and RECIPES[model].encoder:
            judge = replace(judge, encoder_sample=encoder_sample(encoder))
        judge.save(out / f"{model}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="threads with their answers")
    parser.add_argument("--models", nargs="+", choices=list(RECIPES), default=list(RECIPES))
    parser.add_argument("--encoder", default=DEFAULT_MODEL, help="a model's name or folder")
    parser.add_argument("--out", type=Path, default=COEFFICIENTS, help="default: the package's own")
    options = parser.parse_args()
    try:
        encoder = Encoder(options.encoder) if "encoder" in options.models else None
        refit(options.folders, options.models, encoder, options.out)
    except (EncoderUnavailable, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
