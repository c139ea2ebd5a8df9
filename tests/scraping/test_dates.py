from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping.dates import AmbiguousDateError, parse_time, read_time

DAY = date(2026, 3, 25)
CLOCK = datetime(2026, 3, 25, 14, 30)


def at(hours):
    return CLOCK.replace(tzinfo=timezone(timedelta(hours=hours)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[
            (text, DAY)
            for text in [
                "2026-03-25", "2026/3/25", "20260325", "25.03.2026", "25/03/26", "3/25/2026",
                "25-Mar-26", "March 25th, 2026", "Wednesday, 25 March 2026", "25. März 2026",
                "25 de marzo de 2026", "46106",
            ]
        ],
        *[
            (text, CLOCK)
            for text in [
                "2026-03-25 14:30", "3/25/2026 2:30:00 PM", "25.03.2026, 14:30", "46106,6041667",
                "Mar 25, 2026 at 2:30 pm", "14:30 25/03/2026", "2026-03-25 14:30 IST",
            ]
        ],
        ("2026-03-25T14:30:00.000Z", at(0)),
        ("2026-03-25 14:30:00 UTC", at(0)),
        ("1774449000", at(0)),
        ("1774449000000", at(0)),
        ("Wed, 25 Mar 2026 14:30:00 EDT", at(-4)),
        ("Wed Mar 25 2026 14:30:00 GMT+0100 (Central European Time)", at(1)),
        ("25/03/2026 14:30 +02:00", at(2)),
    ],
)  # fmt: skip
def test_a_time_keeps_as_much_as_was_given(text, expected):
    assert read_time(text).isoformat() == expected.isoformat()


@pytest.mark.parametrize(
    "text",
    ["", "soon", "March 2026", "25 March", "14:30", "7", "31/02/2026", "2026-13-01", "0001-01-01"],
)
def test_a_partial_or_impossible_date_is_never_completed(text):
    assert parse_time(text) is None


def test_a_date_that_reads_both_ways_needs_an_order():
    with pytest.raises(AmbiguousDateError):
        read_time("01/02/2026")
    assert read_time("01/02/2026", "dmy") == date(2026, 2, 1)
    assert read_time("01/02/2026", "mdy") == date(2026, 1, 2)
    assert read_time("02/02/2026") == date(2026, 2, 2)


@given(st.datetimes(datetime(1975, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56))
def test_machine_formats_give_back_the_moment(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    for text in moment.isoformat(), format_datetime(moment), str(int(moment.timestamp())):
        assert read_time(text).astimezone(UTC) == moment


@given(st.text("0123456789/.-:+ TZPM", max_size=30))
def test_any_text_gives_a_time_or_nothing(text):
    assert isinstance(parse_time(text), date | None)


def test_cst_is_american_only_in_the_form_of_rfc_822():
    assert read_time("Tue, 03 Mar 2026 10:00:00 CST").isoformat() == "2026-03-03T10:00:00-06:00"
    assert read_time("2026-03-03 10:00 CST").tzinfo is None
