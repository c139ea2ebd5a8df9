"""Typed reads of a query string. A value that cannot be meant gets a page that says so."""

from collections.abc import Collection
from datetime import date

from django.http import QueryDict

from topicsite.support.errors import UserError

# Longer numbers overflow a database's integers.
_MOST_DIGITS = 18


def number(query: QueryDict, name: str) -> int | None:
    found = numbers(query, name)
    return found[-1] if found else None


def numbers(query: QueryDict, name: str) -> list[int]:
    values = [value for value in query.getlist(name) if value]
    for value in values:
        if not (value.isascii() and value.isdigit() and len(value) <= _MOST_DIGITS):
            raise UserError(f"In this address, “{name}” must be a whole number.")
    return [int(value) for value in values]


def day(query: QueryDict, name: str) -> date | None:
    if not (value := query.get(name)):
        return None
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise UserError(f"In this address, “{name}” must be a date such as 2026-03-31.") from None


def choice(query: QueryDict, name: str, options: Collection[str], default: str = "") -> str:
    value = query.get(name) or default
    if value != default and value not in options:
        listed = ", ".join(filter(None, options))
        raise UserError(f"In this address, “{name}” must be one of: {listed}.")
    return value


def text(query: QueryDict, name: str) -> str:
    # PostgreSQL refuses the null character.
    return query.get(name, "").replace("\0", "").strip()
