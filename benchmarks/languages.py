"""The multilingual weights' accuracy, leaving out one thread at a time. --save ships them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import brief, linking
from benchmarks.common import argument_parser, print_table, write_rows
from benchmarks.labelled_threads import HELD_OUT, Labelled, given_threads, labelled_sets
from models_core.alignment.classifier import load_classifier
from models_core.alignment.linker import encoder_fingerprint
from models_core.alignment.training.__main__ import fit_and_save
from models_core.alignment.training.feature_sets import FEATURE_SETS
from models_core.brief.discussion import KINDS
from models_core.brief.model import BriefModel
from models_core.brief.training import Example, Trainer
from models_core.encoder import Encoder

MODEL = "multilingual"
REAL, FICTIONAL, UNSEEN = "languages", "fictional", "fictional-it"
_PLANTED_THREADS = 40
# A shortlist holds up in a language if it had this many entries there, and this share was right.
_FEWEST_ENTRIES, _LEAST_PRECISION = 4, 0.5

Sets = dict[str, list[Labelled]]


def read_sets(data: Path) -> Sets:
    """English is there for its numbers, and for the only planted spam."""
    labelled, news = labelled_sets(data), given_threads(data, "news")
    sets = {name: labelled.pop(name) for name in (UNSEEN, "fictional-en")}
    sets[REAL] = given_threads(data, REAL)
    sets[FICTIONAL] = [t for name in labelled if name.startswith(FICTIONAL) for t in labelled[name]]
    sets["newspapers"] = [
        t for t in given_threads(data, "newspapers") if t[0]["id"] not in HELD_OUT
    ]
    sets["news"] = [thread for thread in news if thread[1]["planted"]][:_PLANTED_THREADS]
    sets["news"] += [thread for thread in news if thread[1]["labels"]]
    return sets


def margin(sets: Sets, encoder: Encoder, save: bool, export: Path | None) -> None:
    specs = {MODEL: FEATURE_SETS[MODEL]}
    every = linking.read_cases(sets, specs, encoder, [REAL])[MODEL]
    cases = [case for case in every if case.source != UNSEEN]
    if save:
        fit_and_save(MODEL, [each for case in cases for each in case.examples[1:]], encoder)
    judged = linking.out_of_fold(cases, specs, REAL)[MODEL]
    shipped = load_classifier(MODEL)
    judged += [(case, case.verdicts(shipped)) for case in every if case.source == UNSEEN]
    linking.print_figures({MODEL: judged}, whole=True)
    if export:
        real = (each for each in judged if each[0].source == REAL)
        write_rows(export, (row for each in real for row in linking.exported(*each)))


def points_and_shortlists(sets: Sets, encoder: Encoder, save: bool) -> None:
    def examples(name: str, source: int) -> list[Example]:
        found = []
        for article, answer in sets.get(name, []):
            comments = [each for each in article["comments"] if each["id"] in answer["labels"]]
            found.append(
                brief.read_example(article | {"comments": comments}, answer, source, encoder)
            )
        return found

    own = {name: examples(name, 0) for name in (REAL, FICTIONAL, UNSEEN)}
    english = examples("fictional-en", 1) + examples("newspapers", 2)
    trainer = Trainer(own[REAL] + own[FICTIONAL] + english, long_source=2)
    whole = trainer.model(fingerprint=encoder_fingerprint(encoder))
    by_set, by_language = defaultdict(list), defaultdict(list)
    for fold, (name, example) in enumerate((n, each) for n in own for each in own[n]):
        tally = _with_all_lists(whole if name == UNSEEN else trainer.model(fold), example)
        by_set[name].append(tally)
        by_language[example.discussion.language].append(tally)
    columns = {name: brief.with_intervals(tallies) for name, tallies in by_set.items()}
    print_table(
        ["", *columns], ([n, *(each[n] for each in columns.values())] for n in columns[REAL])
    )

    rows, shown = [], []
    for language, tallies in sorted(by_language.items()):
        rows.append([language])
        for kind in KINDS:
            right, listed = np.sum([each.shares[f"{kind}_precision"] for each in tallies], axis=0)
            holds = listed >= _FEWEST_ENTRIES and right >= _LEAST_PRECISION * listed
            shown += [f"{language} {kind}"] * bool(holds)
            rows[-1].append(f"{right} of {listed}{', shown' * bool(holds)}")
    print_table(["Right entries", *KINDS], rows)
    if save:
        replace(whole, shortlists=shown).save(MODEL)


def _with_all_lists(model: BriefModel, example: Example) -> brief.Tally:
    shortlists = [f"{example.discussion.language} {kind}" for kind in KINDS]
    return brief.tally(replace(model, shortlists=shortlists), example)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=["margin", "brief"])
    parser.add_argument("--held-out", action="store_true", help="also score on Italian")
    parser.add_argument("--save", action="store_true", help="fit on all but Italian, and ship that")
    parser.add_argument("--export", type=Path, help="write the verdicts on real threads here")
    options = parser.parse_args()
    threadpool_limits(1, "blas")
    encoder, sets = Encoder(multilingual=True), read_sets(options.data)
    if not options.held_out:
        del sets[UNSEEN]
    if options.only != "brief":
        margin(sets, encoder, options.save, options.export)
    if options.only != "margin":
        points_and_shortlists(sets, encoder, options.save)


if __name__ == "__main__":
    main()
