"""What came of importing one file."""

import re
from bisect import insort
from dataclasses import asdict, dataclass, field
from typing import Any

from scraping.files.entries import Rejected
from topicsite.corpus.cleaning import clean_line
from topicsite.corpus.storing.comments import Counts

MAX_LISTED = 10_000
_COUNTED = ("articles", "comments", "feeds")


@dataclass
class ImportReport:
    articles: Counts = field(default_factory=Counts)
    comments: Counts = field(default_factory=Counts)
    feeds: Counts = field(default_factory=Counts)
    followed_outlets: list[int] = field(default_factory=list)
    """The outlets of the file's feeds, which have yet to be scraped."""
    without_text: int = 0
    """How many of the file's articles are known only by their address."""
    absent: int = 0
    """How many posts are known only by the id that their comments give."""
    texts_replaced: int = 0
    texts_set_aside: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    rejected_count: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    """The first `MAX_LISTED` of them, in the file's order."""
    causes: dict[str, int] = field(default_factory=dict)
    """How many rows each cause has, whatever value it quotes."""

    def reject(self, row: Rejected) -> None:
        # Causes quote the file, and PostgreSQL cannot store a report with a NUL in it.
        row = Rejected(clean_line(row.place), clean_line(row.cause))
        self.rejected_count += 1
        cause = _without_values(row.cause)
        self.causes[cause] = self.causes.get(cause, 0) + 1
        if len(self.rejected) < MAX_LISTED:
            insort(self.rejected, row, key=_position)

    def leave_out(self, what: str) -> None:
        self.left_out[what] = self.left_out.get(what, 0) + 1

    @property
    def counts(self) -> dict[str, Counts]:
        """Of each thing that the file had."""
        kinds = {name: getattr(self, name) for name in _COUNTED}
        return {name: counts for name, counts in kinds.items() if counts != Counts()}

    @property
    def main_cause(self) -> str:
        """Why most of the rejected rows were, in a sentence or two. Empty if none was."""
        if not self.causes:
            return ""
        cause, count = max(self.causes.items(), key=lambda pair: pair[1])
        example = next((row for row in self.rejected if _without_values(row.cause) == cause), None)
        if example and count == 1:
            return f"{example.place[0].upper()}{example.place[1:]}: {example.cause}"
        share = f"{count:,} of the {self.rejected_count:,} rejected rows have one cause"
        return (
            f"{share}, as on {example.place}: {example.cause}" if example else f"{share}: {cause}"
        )

    def __str__(self) -> str:
        parts = [
            f"{name}: " + ", ".join(f"{n:,} {state}" for state, n in asdict(counts).items() if n)
            for name, counts in self.counts.items()
        ] or ["nothing imported"]
        if self.texts_replaced:
            parts.append(f"texts replaced, with the earlier version kept: {self.texts_replaced:,}")
        if self.texts_set_aside:
            parts.append(f"shorter or unrelated texts set aside: {self.texts_set_aside:,}")
        if self.absent:
            parts.append(f"posts to import before their comments are analysed: {self.absent:,}")
        if self.rejected_count:
            parts.append(f"rejected: {self.rejected_count:,}")
        return "; ".join(parts)

    def totals(self) -> dict[str, Any]:
        """The figures that depend on what was stored before, as JSON."""
        counts = {name: asdict(getattr(self, name)) for name in _COUNTED}
        return counts | {
            "texts_replaced": self.texts_replaced,
            "texts_set_aside": self.texts_set_aside,
        }

    def set_totals(self, totals: dict[str, Any]) -> None:
        for name, value in totals.items():
            setattr(self, name, Counts(**value) if name in _COUNTED else value)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "ImportReport":
        """The reverse of `dataclasses.asdict`."""
        values = values | {name: Counts(**values[name]) for name in _COUNTED}
        values["rejected"] = [Rejected(**row) for row in values["rejected"]]
        return cls(**values)


def _without_values(cause: str) -> str:
    return re.sub("“.*”", "“…”", cause, flags=re.DOTALL)


def _position(row: Rejected) -> str:
    """Sorts row 9 before row 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), row.place)
