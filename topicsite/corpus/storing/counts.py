from dataclasses import dataclass, fields
from typing import Self


@dataclass
class Counts:
    """What storing did with the articles, or with the comments, that it was given."""

    new: int = 0
    changed: int = 0
    known: int = 0
    removed: int = 0

    def __iadd__(self, other: Self) -> Self:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))
        return self
