import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from models_core.gibbs.draws import locate
from models_core.gibbs.shards import split_evenly
from models_core.gibbs.simd import LANES, add, broadcast, load, padded_copy


@njit
def located(weights, target):
    sums = broadcast(0)
    for start in range(0, len(weights), LANES):
        sums = add(sums, load(weights, start))
    return locate(weights, sums, np.float32(target))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=70))
def test_each_index_is_found_for_as_many_targets_as_it_weighs(weights):
    row = padded_copy(np.array(weights))
    found = np.array([located(row, step + 0.5) for step in range(sum(weights))], int)
    assert np.bincount(found, minlength=len(weights)).tolist() == weights


@given(st.lists(st.integers(0, 100), max_size=30), st.integers(1, 5))
def test_shards_cover_every_item_once_and_differ_by_no_more_than_an_item(costs, parts):
    shards = split_evenly(np.array(costs), parts)
    assert [item for first, end in shards for item in range(first, end)] == list(range(len(costs)))
    for first, end in shards:
        assert sum(costs[first:end]) <= sum(costs) / parts + max(costs, default=0)


def test_a_cached_kernel_is_compiled_again_when_a_step_in_another_file_changes(tmp_path):
    imports = "from models_core.gibbs.compiled import kernel, step\n"
    (tmp_path / "outer.py").write_text(
        f"{imports}from inner import value\n@kernel\ndef run():\n    return value()\nprint(run())\n"
    )
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{imports}@step\ndef value():\n    return {value}\n")
        printed = subprocess.check_output([sys.executable, tmp_path / "outer.py"], text=True)
        assert printed.strip() == value
