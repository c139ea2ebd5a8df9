"""A table's dates. One such as 01/02/2026 is read in the order that the others prove."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from scraping.dates import AmbiguousDateError, DateOrder, Time, order_shown_by, read_time
from scraping.files.entries import FileError
from scraping.files.tables.cells import RowError, value_of

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


class TimeReader:
    def __init__(
        self, order: DateOrder | None, all_dates: Callable[[], Iterator[tuple[str, str]]]
    ) -> None:
        """`all_dates` gives each date's place and text. Only an ambiguous date has it called."""
        self._order = order
        self._all_dates = all_dates

    def read(self, place: str, day: Any, clock: Any = None) -> Time | None:
        if not (text := value_of(day)):
            return None
        if ":" not in text and _TIME_OF_DAY.match(value_of(clock)):
            text = f"{text} {value_of(clock)}"
        try:
            return read_time(text, self._order)
        except AmbiguousDateError:
            self._order = self._proven_order(place, text)
            return self.read(place, text)
        except ValueError:
            raise RowError(
                f"The date “{text[:40]}” cannot be read; write it like 2026-03-01 09:30."
            ) from None

    def _proven_order(self, place: str, text: str) -> DateOrder:
        proofs: dict[DateOrder, str] = {}
        for where, other in self._all_dates():
            if order := order_shown_by(other):
                proofs.setdefault(order, f"“{other[:40]}” ({where})")
        if len(proofs) == 1:
            return next(iter(proofs))
        doubt = f"The date “{text[:40]}” ({place}) can be read in two ways"
        if proofs:
            doubt += f", and the file has both {proofs['dmy']} and {proofs['mdy']}"
        raise FileError(f"{doubt}; say whether the day or the month comes first.", "date_order")
