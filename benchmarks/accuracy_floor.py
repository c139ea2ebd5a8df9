"""Fails if the product's own import, analysis and export score below the floor on newspapers."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import argument_parser, run_topicsite

# A little under what the shipped weights reach. They were fitted on most of these threads, so this
# guards against faults, and is no measure of accuracy.
FLOORS = {
    "placed_precision": 0.68,
    "placed_f1": 0.50,
    "heat_top3": 0.60,
    "link_f1": 0.55,
    "irrelevant_precision": 0.75,
    "irrelevant_recall": 0.17,
    "main_points_found": 0.58,
    "point_precision": 0.42,
    "experience_ap": 0.88,
    "criticism_ap": 0.88,
    "abuse_ap": 0.88,
    "question_ap": 0.88,
}
CEILINGS = {"wrongly_hidden": 0.02}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("scorer", type=Path, help="the evaluation data's score.py")
    options = parser.parse_args()
    threads = options.data / "threads/newspapers"
    with TemporaryDirectory() as scratch:
        folder, exported = Path(scratch, "data"), Path(scratch, "comments.jsonl")
        run_topicsite(folder, "import", threads / "articles.jsonl.xz")
        run_topicsite(folder, "analyze")
        exported.write_text(run_topicsite(folder, "export", "comments").output, encoding="utf8")
        scoring = [sys.executable, options.scorer, "brief", threads, exported]
        figures = json.loads(subprocess.run(scoring, stdout=subprocess.PIPE, check=True).stdout)
    print(json.dumps(figures, indent=1))
    missed = [name for name, least in FLOORS.items() if figures[name] < least]
    missed += [name for name, most in CEILINGS.items() if figures[name] > most]
    if missed:
        sys.exit(f"Worse than the floor: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
