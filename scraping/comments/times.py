"""The time of a comment, as pages in many languages print it among other words."""

import re
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module

from lxml.html import HtmlElement

from scraping.dates import DateOrder, Time, parse_time, read_time

_WORD = r"[^\W\d_]{3,12}"
_OF = r"(?:de |of |del )?"
DAY = re.compile(
    r"(?<!\d)(?:(?P<numeric>\d{4}([./-]) ?\d\d?\2 ?\d\d?|\d\d?([./-]) ?\d\d?\3 ?(?:\d{4}|\d\d))"
    r"|(?P<d0>\d\d?) [Tt]háng (?P<m0>\d\d?)(?:,| năm)? (?P<y0>\d{4})"
    r"|(?P<y1>\d{4}) ?[年년] ?(?P<m1>\d\d?) ?[月월] ?(?P<d1>\d\d?) ?[日일]"
    rf"|(?P<d2>\d\d?)(?:st|nd|rd|th|er|º|\.)?[ -]?{_OF}(?P<m2>{_WORD})\.?[ ,-]+{_OF}(?P<y2>\d{{4}})"
    r"(?! ?[年년]|[./-]\d\d?[./-]\d)"  # In "1. Ada 2026-03-01" the year opens another date.
    rf"|\b(?P<m3>{_WORD})\.? (?P<d3>\d\d?)(?:st|nd|rd|th|\.)?,? (?P<y3>\d{{4}})"
    rf"|(?P<y4>\d{{4}})\.? (?P<m4>{_WORD})\.? (?P<d4>\d\d?)(?!:))(?!\d)"
)
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?::| ?h ?)(\d\d)(:\d\d)?(?: ?([ap])\.?m\b)?", re.IGNORECASE)
_AFTERNOON = re.compile("오후|下午|午後|μμ|chiều")
_AGO = re.compile(
    r"\b(?:vor|il y a|hace|há|fa|před|pred|acum|prije) (?:\d+|ein\w*|une?|una|uma?) ?[^\W\d]+"
    r"|(?:\d+|\ban?) ?[^\W\d]+\.? (?:ago|her|fa|geleden|sedan|siden|sitten|temu|назад|тому|önce"
    r"|atrás|trước|lalu)\b|\d+ ?\w{1,3} ?[前전]",
    re.IGNORECASE,
)
_ATTRIBUTES = ("datetime", "content", "title", "data-timestamp", "data-time", "data-date")
_LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl", "ru", "tr"]
_MOST_OTHER_LETTERS = 36


@dataclass(frozen=True)
class TimeReader:
    """Reads one page's times. One like "2 days ago" stays unknown: it moves with each visit."""

    language: str = ""
    order: DateOrder | None = None

    def of(self, element: HtmlElement) -> Time | None:
        """From its attributes or its words, of which others may stand around the date."""
        for name in _ATTRIBUTES:
            if value := element.get(name):
                is_exact = re.fullmatch(r"\d{10}|\d{13}|\d{4}-\d\d-\d\d[T ]\d\d:.*", value)
                if time := (is_exact and parse_time(value)) or self._in(value):
                    return time
        return self._in(" ".join(" ".join(element.itertext()).split()))

    def _in(self, text: str) -> Time | None:
        if re.search(r"\d(?:Z|[+-]\d\d:?\d\d)$| [A-Z]{3,4}$", text) and (time := parse_time(text)):
            return time  # with its zone
        for match in DAY.finditer(text):
            day = match["numeric"]
            if not day:
                parts = {name[0]: value for name, value in match.groupdict().items() if value}
                month = parts["m"] if parts["m"].isdigit() else _month(parts["m"], self.language)
                day = f"{parts['y']}-{month}-{parts['d']}"
            clock = _CLOCK.search(f"{text[match.end() :]} | {text[: match.start()]}")
            if clock:
                half = "p" if _AFTERNOON.search(text) else clock[4]
                day += f" {clock[1]}:{clock[2]}{clock[3] or ''}{f' {half}m' if half else ''}"
            try:
                return read_time(day, None if "." in day else self.order)
            except ValueError:
                continue
        return None


def looks_like_time(text: str) -> bool:
    """Whether it is a day, a clock time or an age, with "posted by NAME on" at most."""
    if not re.search(r"\d|ago|vor ", text):
        return False
    rest = _AGO.sub("", _CLOCK.sub("", DAY.sub("", text)))
    return rest != text and len(re.sub(r"[\W\d]", "", rest)) <= _MOST_OTHER_LETTERS


def before_time(text: str) -> str:
    found = (pattern.search(text) for pattern in (DAY, _CLOCK, _AGO))
    return text[: min((match.start() for match in found if match), default=len(text))]


@lru_cache(maxsize=1024)
def _month(name: str, language: str) -> int:
    """0 if it is no month. The page's language comes first: "listopad" is not the same in all."""
    from dateparser.data import language_order

    months = "january february march april may june july august september october november december"
    for code in [language] * (language in language_order) + _LANGUAGES:
        names = import_module(f"dateparser.data.date_translation_data.{code}").info
        for number, month in enumerate(months.split(), 1):
            if name.lower() in names[month]:
                return number
    return 0
