from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from models_core.stories.timing import Publication, delay, earliest
from topicsite.dashboard.templatetags.formatting import later

MORNING = datetime(2026, 3, 2, 8, tzinfo=UTC)
DAY, HOUR = MORNING.date(), timedelta(hours=1)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        ((MORNING + HOUR, MORNING), [1]),
        ((MORNING, MORNING), [0, 1]),
        ((DAY, DAY, date(2026, 3, 3)), [0, 1]),
        ((DAY, MORNING, MORNING + HOUR), [0, 1]),
        ((datetime(2026, 3, 2), MORNING), [0, 1]),
        ((date(2026, 3, 1), MORNING), [0]),
        ((DAY, datetime(2026, 3, 1, 22, tzinfo=timezone(-5 * HOUR))), [1]),
        ((datetime(2026, 3, 2, tzinfo=UTC), MORNING), [0]),
        ((), []),
    ],
)
def test_who_was_first_claims_no_more_precision_than_the_sources_gave(times, first):
    published = [Publication.of(each) for each in times]
    assert earliest(published) == {published[at] for at in first}


def test_a_delay_is_as_exact_as_both_times():
    times = MORNING, MORNING + HOUR / 2, MORNING + 30 * HOUR, date(2026, 3, 3)
    first, *rest = map(Publication.of, times)
    delays = [later(delay(each, [first])) for each in rest]
    assert delays == ["30 min later", "30 h later", "the next day"]
