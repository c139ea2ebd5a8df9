"""Refits the linker's coefficients: python -m models_core.alignment.training FOLDER..."""

import argparse
import sys
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from models_core.alignment.classifier import COEFFICIENTS
from models_core.alignment.linker import encoder_fingerprint
from models_core.alignment.training.cues import with_cues
from models_core.alignment.training.data import read_training_set
from models_core.alignment.training.examples import TrainingExample, extract_examples
from models_core.alignment.training.feature_sets import FEATURE_SETS
from models_core.alignment.training.fit import fit_classifier
from models_core.encoder import Encoder, EncoderUnavailable


def refit(
    folders: list[Path],
    models: list[str],
    encoder: Encoder | None,
    out: Path,
    leave_out: Container[str] = (),
) -> None:
    """The first folder has the kind of thread that the classifiers are for."""
    examples: dict[str, list[TrainingExample]] = {model: [] for model in models}
    specs = {model: FEATURE_SETS[model] for model in models}
    for folder in folders:
        print(f"Reading {folder}", file=sys.stderr)
        threads = read_training_set(folder, leave_out)
        for model, groups in extract_examples(
            threads, specs, encoder, folder == folders[0]
        ).items():
            examples[model] += [example for group in groups for example in group]
    for model in models:
        fit_and_save(model, examples[model], encoder, out)


def fit_and_save(
    model: str, examples: list[TrainingExample], encoder: Encoder | None, out: Path = COEFFICIENTS
) -> None:
    classifier = fit_classifier(FEATURE_SETS[model], *with_cues(examples))
    if encoder and FEATURE_SETS[model].encoder:
        classifier = replace(classifier, encoder_fingerprint=encoder_fingerprint(encoder))
    out.mkdir(parents=True, exist_ok=True)
    classifier.save(out / f"{model}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", type=Path, nargs="+", help="threads with answers; the first sets the thresholds"
    )
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="ID", help="of articles")
    english = [name for name, spec in FEATURE_SETS.items() if not spec.multilingual]
    parser.add_argument("--models", nargs="+", choices=FEATURE_SETS, default=english)
    parser.add_argument("--encoder", help="a model's name or folder")
    parser.add_argument("--out", type=Path, default=COEFFICIENTS, help="default: the package's own")
    options = parser.parse_args()
    encoders = {FEATURE_SETS[n].multilingual for n in options.models if FEATURE_SETS[n].encoder}
    if len(encoders) > 1:
        parser.error("encoder and multilingual have an encoder each: fit them one at a time.")
    try:
        encoder = Encoder(options.encoder, multilingual=any(encoders)) if encoders else None
        refit(options.folders, options.models, encoder, options.out, options.leave_out)
    except (EncoderUnavailable, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
