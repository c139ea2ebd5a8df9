"""Dates and times as feeds, APIs, spreadsheets and people write them.

A result says no more than its source did: it is a date if no time was given, and a naive
datetime if no zone was.
"""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from dateutil import parser as dateutil_parser

Time = datetime | date
DateOrder = Literal["dmy", "mdy"]

_YEARS = range(1600, 2200)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_YEAR_FIRST = re.compile(r"(\d{4})[./-] ?(\d\d?)[./-] ?(\d\d?)(?!\d)\.?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
# dateutil reads "GMT+1" the POSIX way, as an hour behind. Browsers and people mean an hour ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=\d) \([^()]+\)$")
# Names that mean different zones in different countries (CST, IST) count as no zone.
_ZONE_HOURS = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9,
    "AEST": 10, "AEDT": 11,
}  # fmt: skip
# RFC 822, which feeds follow, does say which CST it means.
_RFC_822_CST = re.compile(r"^((?:\w{3}, ?)?\d\d? \w{3} \d{2,4} [\d:]{5,8}) CST$")
_MONTH_NAME_LANGUAGES = ["de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl"]


class AmbiguousDateError(ValueError):
    """A date such as 01/02/2026, with nothing to say which number is the month."""


def parse_time(value: object) -> Time | None:
    """For sites' replies, where a missing, unreadable or ambiguous time is simply unknown."""
    try:
        return None if value is None else read_time(str(value))
    except ValueError:
        return None


def read_time(text: str, order: DateOrder | None = None) -> Time:
    """Raises `AmbiguousDateError` if it needs `order`, and `ValueError` if `text` is no date."""
    try:
        time = _read(" ".join(text.split()), order)
    except (OverflowError, OSError) as error:
        raise ValueError("out of range") from error
    if time.year not in _YEARS:
        raise ValueError("out of range")
    if isinstance(time, datetime):
        time.utcoffset()  # Raises on an offset of a day or more.
    return time


def day_of(time: Time) -> date:
    return time.date() if isinstance(time, datetime) else time


def as_moment(time: Time) -> datetime:
    """For ordering: a date stands at midnight, and a time without a zone counts as UTC."""
    moment = time if isinstance(time, datetime) else datetime(time.year, time.month, time.day)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def earliest_moment(time: Time) -> datetime:
    """A time without a zone may be that of the zone furthest east."""
    return as_moment(time) - timedelta(hours=0 if getattr(time, "tzinfo", None) else 14)


def order_shown_by(text: str) -> DateOrder | None:
    """The order that `text` proves: 25/03/2026 can only have the day first."""
    if not (match := _YEAR_LAST.search(text)):
        return None
    first, second = int(match[1]), int(match[3])
    if second <= 12 < first <= 31:
        return "dmy"
    return "mdy" if first <= 12 < second <= 31 else None


def _read(text: str, order: DateOrder | None) -> Time:
    if match := _NUMBER.fullmatch(text):
        return _from_number(match[1], float(f"0.{match[2] or 0}"))
    if match := _YEAR_FIRST.match(text):
        try:
            if match.end() < len(text):
                return datetime.fromisoformat(text)
        except ValueError:
            pass
        return _with_clock(date(*map(int, match.groups())), text[match.end() :])
    if match := _YEAR_LAST.search(text):
        rest = text[: match.start()] + text[match.end() :]
        return _with_clock(_numeric_date(match, order), rest)
    return _from_words(text)


def _from_number(digits: str, fraction: float) -> Time:
    whole = int(digits)
    if whole in _SPREADSHEET_DAYS:
        moment = _SPREADSHEET_EPOCH + timedelta(whole, round(fraction * 86_400))
        return moment if fraction else moment.date()
    if len(digits) == 8:
        return date.fromisoformat(digits)
    if len(digits) == 14:
        return datetime.strptime(digits, "%Y%m%d%H%M%S")
    if len(digits) in (9, 10):
        return datetime.fromtimestamp(whole + fraction, UTC)
    if len(digits) in (12, 13):
        return datetime.fromtimestamp(whole / 1000, UTC)
    raise ValueError("neither a Unix time nor a spreadsheet's day number")


def _numeric_date(match: re.Match[str], order: DateOrder | None) -> date:
    first, separator, second, year = int(match[1]), match[2], int(match[3]), int(match[4])
    if len(match[4]) == 2:
        year += 2000 if year < 69 else 1900
    # Every country that writes dates with dots puts the day first.
    order = order or order_shown_by(match[0]) or ("dmy" if separator == "." else None)
    day, month = (second, first) if order == "mdy" else (first, second)
    found = date(year, month, day)
    if order is None and day != month:
        raise AmbiguousDateError(match[0])
    return found


def _with_clock(day: date, rest: str) -> Time:
    rest = rest.strip(" ,T")
    if not rest:
        return day
    if match := _CLOCK.fullmatch(rest):  # Twenty times faster than dateutil.
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if match[4] and hour <= 12:
            hour = hour % 12 + (12 if match[4].lower() == "p" else 0)
        return datetime(day.year, day.month, day.day, hour, minute, second)
    return _from_english(f"{day.isoformat()} {rest}")


@lru_cache(maxsize=4096)
def _from_words(text: str) -> Time:
    if len(text) > 80:
        raise ValueError("too long for a date")
    try:
        return _from_english(text)
    except ValueError:
        if not re.search(r"\d\D*[^\W\d]{3}\D*\d{4}", text):
            raise

    import dateparser  # Slow to load, and seldom needed.

    rules = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    found: datetime | None = dateparser.parse(text, languages=_MONTH_NAME_LANGUAGES, settings=rules)
    if found is None:
        raise ValueError("not a date")
    return found if ":" in text else found.date()


def _from_english(text: str) -> Time:
    """dateutil fills what is missing from a default, so two defaults show what was given."""
    text = _RFC_822_CST.sub(r"\1 -0600", _ZONE_BEFORE_OFFSET.sub("", text))
    one, other = (
        dateutil_parser.parse(text, default=default, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
    )
    if one.date() != other.date():
        raise ValueError("the day, month or year is missing")
    return one if one.hour == other.hour else one.date()


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is None and name in _ZONE_HOURS:
        return _ZONE_HOURS[name] * 3600
    return offset
