from itertools import combinations

import numpy as np
import pytest

from topicsite.analysis.comparison import MOST_OUTLETS, OutletSize
from topicsite.dashboard.compare import charts


@pytest.mark.parametrize("screen", [charts._WIDE, charts._NARROW])
@pytest.mark.parametrize("seed", range(6))
def test_labels_stay_on_the_map_and_off_each_other(screen, seed):
    random = np.random.default_rng(seed)
    points = random.standard_t(2, (MOST_OUTLETS, 2)) * [1, seed % 3]  # A crowd, with outliers.
    names = [f"Outlet {'n' * length}" for length in random.integers(1, 12, MOST_OUTLETS)]
    outlets = [OutletSize(at, name, 100 - at) for at, name in enumerate(names)]
    width, height, size, labels = charts._draw(points, outlets, *screen)

    boxes = []
    for label in labels:
        length = size * sum(map(charts._letter_width, label["text"])) - 0.2
        left = label["text_x"] - length * {"start": 0, "middle": 0.5, "end": 1}[label["anchor"]]
        boxes.append((left, label["text_y"] - size / 2, left + length, label["text_y"] + size / 2))
    assert all(0 <= a < c <= width and 0 <= b < d <= height for a, b, c, d in boxes)
    for one, other in combinations(boxes, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
