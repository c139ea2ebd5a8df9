"""Which stored comment each of a thread's comments is.

An id decides little on its own: two platforms number their comments alike, a file's ids may be
row numbers, and one comment has different ids by different routes. So comments are paired one to
one, by rules that go from the strongest evidence to the weakest.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any

from models_core.text.similarity import dice, normalized, shingles
from topicsite.corpus.cleaning import digest
from topicsite.corpus.models import Article
from topicsite.corpus.models.published import Precision, StoredTime

FIELDS = (
    "source_id", "source", "parent_source_id", "author", "url", "votes", "text",
    *StoredTime._fields,
)  # fmt: skip

Key = tuple[str, str]
"""A platform's name, or "" for a file, and the id that it gave."""

# In letters. Two readers do not write this many alike by chance, as they do "RIP".
DISTINCTIVE = 40
# In letters: the name, date and buttons that crude selectors take along with the text.
_FURNITURE = 80
_ROW_NUMBER = re.compile(r"\D*\d{0,6}")
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


@dataclass(eq=False)
class Candidate:
    """A comment on either side of the comparison."""

    fields: dict[str, Any]
    """Under the model's field names."""
    keys: list[Key]
    authors: tuple[str, ...]
    """Its author's pseudonyms."""
    other_fingerprints: set[str] = field(default_factory=set)
    """Of its text before an edit, or as another route gave it."""
    is_removed: bool = False
    """Its source took it down, and only its aliases are left."""

    @cached_property
    def letters(self) -> str:
        return normalized(self.fields["text"])

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.letters)

    @property
    def fingerprints(self) -> set[str]:
        return self.other_fingerprints | (set() if self.is_removed else {self.fingerprint})

    @property
    def is_distinctive(self) -> bool:
        return len(self.letters) >= DISTINCTIVE

    @property
    def platforms(self) -> set[str]:
        return {source for source, _ in self.keys if source}

    def has_wording_of(self, other: "Candidate") -> bool:
        is_equal = self.fields["text"] == other.fields["text"] != ""  # The usual case, and quick.
        return is_equal or not self.fingerprints.isdisjoint(other.fingerprints)

    def openings(self) -> Iterator[str]:
        """Each place where the comment itself may start, if furniture stands before it."""
        # A reply that quotes a comment is not that comment.
        if not self.fields["text"].startswith(">") and "\n>" not in self.fields["text"]:
            for at in range(min(_FURNITURE, len(self.letters) - DISTINCTIVE) + 1):
                yield self.letters[at : at + DISTINCTIVE]


Pairs = dict[Candidate, Candidate]
"""From an incoming comment to the known one that it is."""


def known_comments(article: Article) -> list[Candidate]:
    """Those that are stored, and those that their source has removed."""
    aliases = defaultdict(list)
    for alias in article.comment_aliases.order_by("pk"):
        aliases[alias.comment_source_id].append(alias)
    rows = {row["source_id"]: row for row in article.comments.order_by("pk").values("pk", *FIELDS)}
    known = []
    for source_id in rows | aliases:
        own = aliases.get(source_id, [])
        if (row := rows.get(source_id)) is None:
            row = dict.fromkeys(FIELDS, "") | {"source_id": source_id}
            row |= {name: getattr(own[-1], name) for name in StoredTime._fields}
        keys = list(dict.fromkeys((alias.source, alias.given_id) for alias in own))
        authors = dict.fromkeys(filter(None, [row["author"], *(alias.author for alias in own)]))
        fingerprints = {alias.fingerprint for alias in own}
        keys = keys or [(row["source"], source_id)]
        known.append(Candidate(row, keys, tuple(authors), fingerprints, source_id not in rows))
    return known


def is_marked_removed(comment: Candidate, source: str, comment_id: str) -> bool:
    """For a comment that has this id: whether it is the one that the source means by it."""
    is_its_own = bool(source) and (source, comment_id) in comment.keys
    is_linked = comment.fields["url"].endswith(f"#comment-{comment_id}")
    return is_its_own or is_linked or _is_unique_id(comment_id)


def _is_unique_id(comment_id: str) -> bool:
    """Whether no other file would use it for another comment, as it would "7" or "c7"."""
    return not _ROW_NUMBER.fullmatch(comment_id)


class Matcher:
    """Pairs one source's comments, each of which has one key, with those that are known."""

    def __init__(self, *, complete: bool = False, compare_authors: bool = True) -> None:
        self._complete, self._compare_authors = complete, compare_authors

    def match(self, incoming: list[Candidate], known: list[Candidate]) -> Pairs:
        pairs: Pairs = {}
        for look_up, is_same in (
            (ids_of, self._is_unchanged),
            (ids_of, self._is_edited_on_its_platform),
            (_fingerprints, self._is_under_another_id),
            (ids_of, self._is_edited_in_a_file),
            (ids_of, self._has_another_name),
            (_fingerprints, self._is_on_another_route),
        ):
            _pair(incoming, known, look_up, is_same, pairs)
        if incoming and incoming[0].platforms:
            elsewhere = [c for c in known if c.platforms and not _is_same_platform(c, incoming[0])]
            _pair(incoming, elsewhere, Candidate.openings, self._has_furniture, pairs)
        return pairs

    def _is_unchanged(self, new: Candidate, old: Candidate) -> bool:
        if not new.has_wording_of(old) or self._authors_agree(new, old) is False:
            return False
        return _has_platform_id(new, old) or _times_agree(new, old) is not False

    def _is_edited_on_its_platform(self, new: Candidate, old: Candidate) -> bool:
        return _has_platform_id(new, old) and self._authors_agree(new, old) is not False

    def _is_under_another_id(self, new: Candidate, old: Candidate) -> bool:
        # A platform's two ids are two comments, unless it no longer has the first.
        if _is_same_platform(new, old) and (old.is_removed or not self._complete):
            return False
        evidence = self._authors_agree(new, old), _times_agree(new, old)
        if False in evidence:
            return False
        return True in evidence or new.is_distinctive or new.platforms != old.platforms

    def _is_edited_in_a_file(self, new: Candidate, old: Candidate) -> bool:
        """An edit changes the wording, but neither who wrote it nor when."""
        authors, times = self._authors_agree(new, old), _times_agree(new, old)
        if authors is False or times is False or (new.platforms and old.platforms):
            return False
        both_dated = bool(new.fields["published"] and old.fields["published"])
        if times or (authors and both_dated) or _is_unique_id(new.keys[0][1]):
            return True
        likeness = dice(*(shingles(each.fields["text"], 3) for each in (new, old)))
        if authors:
            return likeness >= 0.5
        return old.is_distinctive and (old.letters in new.letters or likeness >= 0.9)

    def _has_another_name(self, new: Candidate, old: Candidate) -> bool:
        is_equal, times = new.has_wording_of(old), _times_agree(new, old)
        if _has_platform_id(new, old):
            return is_equal or bool(times)
        return is_equal and new.is_distinctive and bool(times)

    def _is_on_another_route(self, new: Candidate, old: Candidate) -> bool:
        """One route gives a commenter's handle and another their full name."""
        is_other_route = bool(new.platforms or old.platforms) and not _is_same_platform(new, old)
        return is_other_route and new.is_distinctive and _times_agree(new, old) is not False

    def _has_furniture(self, new: Candidate, old: Candidate) -> bool:
        shorter, longer = sorted((new.letters, old.letters), key=len)
        is_within = shorter in longer and len(longer) - len(shorter) <= 2 * _FURNITURE
        return is_within and False not in (self._authors_agree(new, old), _times_agree(new, old))

    def _authors_agree(self, new: Candidate, old: Candidate) -> bool | None:
        """None if that is not known, as for the times."""
        if not (self._compare_authors and new.authors and old.authors):
            return None
        return not set(new.authors).isdisjoint(old.authors)


def _pair(
    incoming: list[Candidate],
    known: list[Candidate],
    look_up: Callable[[Candidate], Iterable[str]],
    is_same: Callable[[Candidate, Candidate], bool],
    pairs: Pairs,
) -> None:
    """Adds to `pairs`, trying `is_same` on the unpaired comments that share a `look_up` value."""
    waiting, taken = [new for new in incoming if new not in pairs], set(pairs.values())
    index = defaultdict(list)
    for old in known if waiting else ():
        for value in () if old in taken else look_up(old):
            index[value].append(old)
    for new in waiting if index else ():
        found = (old for value in look_up(new) for old in index.get(value, ()))
        if same := next((old for old in found if old not in taken and is_same(new, old)), None):
            pairs[new] = same
            taken.add(same)


def _times_agree(new: Candidate, old: Candidate) -> bool | None:
    if not (new.fields["published"] and old.fields["published"]):
        return None
    gap = abs(new.fields["published"] - old.fields["published"])
    precisions = {new.fields["precision"], old.fields["precision"]}
    if precisions == {Precision.DAY}:
        return False if gap else None
    if gap < _MINUTE and Precision.DAY not in precisions:
        return True
    # Without its zone, or its time of day, a time is only known to within a day or so.
    return None if len(precisions) > 1 and gap < 1.6 * _DAY else False


def _has_platform_id(new: Candidate, old: Candidate) -> bool:
    return bool(new.keys[0][0]) and new.keys[0] in old.keys


def _is_same_platform(one: Candidate, other: Candidate) -> bool:
    return not one.platforms.isdisjoint(other.platforms)


def ids_of(comment: Candidate) -> set[str]:
    # Our own id too, which exports give out.
    return {comment.fields["source_id"], *(comment_id for _, comment_id in comment.keys)}


def _fingerprints(comment: Candidate) -> Iterable[str]:
    return comment.fingerprints
