"""One cell's value as text, an id, a number or an address. A fault rejects its row."""

import json
import re
from decimal import Decimal
from typing import Any

from scraping.urls import pasted_url

# What databases, R, pandas and spreadsheets write for a missing value.
_MISSING = frozenset({
    "", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "unknown",
    "0000-00-00", "0000-00-00 00:00:00",
})  # fmt: skip
# pandas writes whole numbers so in a column with gaps, as a column of parents has.
_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0")
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d+", re.IGNORECASE)
_VOTES = re.compile(r"([+-]?)([1-9]\d{0,2}(?:[,.' ]\d{3}){1,5}|\d{1,18})(?:[.,]00?)?")
# A spreadsheet's scientific format, and the way that sites shorten large counts.
_SCALED_VOTES = re.compile(r"([+-]?\d{1,3}(?:[.,]\d{1,18})?) ?(e[+-]?\d\d?|k|m)", re.IGNORECASE)
_EXPONENTS = {"k": "e3", "m": "e6"}


class RowError(Exception):
    """Why a row is rejected, as a sentence."""


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list):
        return "\n\n".join(item for item in value if isinstance(item, str))
    if isinstance(value, dict):  # As in {"author": {"name": …}}.
        named = (value.get(key) for key in ("name", "username", "text", "id"))
        return next((str(item) for item in named if isinstance(item, str | int)), "")
    return "" if value is None or value != value else str(value)


def value_of(value: Any) -> str:
    """Like `text_of`, for fields in which "N/A" means nothing rather than being the text."""
    text = text_of(value).strip()
    return "" if text.lower() in _MISSING else text


def list_of(value: Any) -> list[Any] | None:
    """A JSON list, which a CSV file holds as text."""
    if isinstance(value, str) and value.startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, list) else None


def id_of(value: Any) -> str:
    text = value_of(value)
    if _ROUNDED.fullmatch(text):
        raise RowError(
            f"A spreadsheet has rounded the id to {text}; use the original file, or format the "
            "column as text."
        )
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def votes_of(value: Any) -> int | None:
    """None unless it is a whole number, whose thousands may be grouped in any country's way."""
    if isinstance(value, float) and not value.is_integer():
        return None
    text = " ".join(value_of(value).replace("−", "-").replace("’", "'").split())
    if scaled := _SCALED_VOTES.fullmatch(text):
        number = Decimal(scaled[1].replace(",", ".") + _EXPONENTS.get(scaled[2].lower(), scaled[2]))
        return int(number) if number == int(number) else None
    match = _VOTES.fullmatch(text)
    return int(match[1] + re.sub(r"\D", "", match[2])) if match else None


def url_of(value: Any) -> str:
    """Empty unless it is a web address. One typed without "https://" counts."""
    text = value_of(value)
    if text.startswith(("https://", "http://")):
        return text
    return (pasted_url(text) or "") if "." in text.partition("/")[0] or "://" in text else ""
