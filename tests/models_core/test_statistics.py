import numpy as np
import pytest
from scipy.stats import false_discovery_control

from models_core.statistics import discoveries


@pytest.mark.parametrize("seed", range(20))
def test_discoveries_are_those_of_scipy(seed):
    p_values = np.random.default_rng(seed).random(30) ** (1 + seed % 5)
    assert (discoveries(p_values, 0.1) == (false_discovery_control(p_values) <= 0.1)).all()


def test_no_tests_give_no_discoveries():
    assert discoveries([], 0.1).tolist() == []
