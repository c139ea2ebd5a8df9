from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from models_core.periods import Timeline, even_totals


@given(st.lists(st.dates(), min_size=3, max_size=3).map(sorted), st.integers(1, 5000))
def test_every_day_lies_in_one_step_of_a_timeline(days, most_steps):
    start, day, end = days
    timeline = Timeline.of(start, end, most_steps)
    first, last = timeline.first_day(day), timeline.last_day(day)

    assert start <= first <= day <= last <= end
    assert last == end or timeline.first_day(last + timedelta(1)) == last + timedelta(1)
    assert timeline.last_day(end) == end


def test_a_steady_flow_does_not_seem_to_fall_in_a_sparklines_last_step():
    days = [date(2026, 3, 1) + timedelta(number) for number in range(7)]
    assert even_totals([(day, 1) for day in days], days[0], days[-1], most_steps=3) == [1, 3, 3]
