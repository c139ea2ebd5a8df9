"""Keeps text in a CSV file from running as a formula, in a way that can be undone."""

import re

# Apostrophes count as padding, so that a text which itself starts with '= comes back whole.
_FORMULA = re.compile(r"[' ]*[-=+@\t\r\n＝＋－＠]")


def defuse(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
