import numpy as np
import pytest

from models_core.wording import log_odds


def test_log_odds_follow_the_published_formula_and_are_antisymmetric():
    here, there, prior = np.array([30, 70]), np.array([10, 190]), np.array([2.0, 8.0])
    ratio, z = log_odds(here, 100, there, 200, prior)
    assert ratio[0] == pytest.approx(np.log(32 / 78) - np.log(12 / 198))
    assert z[0] == pytest.approx(ratio[0] / (1 / 32 + 1 / 12) ** 0.5)
    assert log_odds(there, 200, here, 100, prior)[1] == pytest.approx(-z)
