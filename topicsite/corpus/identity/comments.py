"""Which stored comment each of a thread's comments is.

An id decides little on its own: two platforms number their comments alike, a file's ids may be
row numbers, and one comment has different ids by different routes. So comments are paired one to
one, by rules that go from the strongest evidence to the weakest.
"""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import islice
from typing import Any

from django.db.models import Q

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
_BOILERPLATE = 80
# A long number, or letters and digits mixed as in a hash: no other file would use it by chance.
_UNIQUE_ID = re.compile(r"\d{7}|(?=[^\W_]{7})(?:\d+[a-z]+){2}|(?=[^\W_]{7})(?:[a-z]+\d+){2}", re.I)
# What our readers make up for a comment that has no id.
_MADE_UP_ID = re.compile(r"[0-9a-f]{16}(-\d+)?")
# Thousands of readers may write "RIP". Finer look-ups have found those that can be told apart.
_MOST_TRIED = 30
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
    def is_placeholder(self) -> bool:
        """Its source shows only that there was a comment."""
        return not self.fields["text"] and not self.is_removed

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
        """Each place where the comment itself may start, if boilerplate stands before it."""
        # A reply that quotes a comment is not that comment.
        if not self.fields["text"].startswith(">") and "\n>" not in self.fields["text"]:
            for at in range(min(_BOILERPLATE, len(self.letters) - DISTINCTIVE) + 1):
                yield self.letters[at : at + DISTINCTIVE]

    def endings(self) -> Iterator[str]:
        """Likewise, where it may end."""
        last = len(self.letters) - DISTINCTIVE
        for at in range(last, max(0, last - _BOILERPLATE) - 1, -1):
            yield self.letters[at : at + DISTINCTIVE]


Pairs = dict[Candidate, Candidate]
"""From an incoming comment to the known one that it is."""


def known_comments(
    article: Article, wanted: Q | None = None, has_aliases: bool = True
) -> list[Candidate]:
    """Those that are stored, and those that their source has removed.

    With `wanted`, only the stored ones that fit it or have an alias.
    """
    aliases = defaultdict(list)
    for alias in article.comment_aliases.order_by("pk") if has_aliases else ():
        aliases[alias.comment_source_id].append(alias)
    stored = article.comments.order_by("pk")
    if wanted and aliases:
        wanted |= Q(source_id__in=article.comment_aliases.values("comment_source_id"))
    if wanted:
        stored = stored.filter(wanted)
    rows = {row["source_id"]: row for row in stored.values("pk", *FIELDS)}
    known = []
    for source_id in rows | aliases:
        if not (own := aliases.get(source_id)):
            plain = rows[source_id]
            author = (plain["author"],) if plain["author"] else ()
            known.append(Candidate(plain, [(plain["source"], source_id)], author))
            continue
        if (row := rows.get(source_id)) is None:
            row = dict.fromkeys(FIELDS, "") | {"source_id": source_id}
            row |= {name: getattr(own[-1], name) for name in StoredTime._fields}
        keys = list(dict.fromkeys((alias.source, alias.given_id) for alias in own))
        authors = dict.fromkeys(filter(None, [row["author"], *(alias.author for alias in own)]))
        fingerprints = {alias.fingerprint for alias in own}
        known.append(Candidate(row, keys, tuple(authors), fingerprints, source_id not in rows))
    return known


def is_marked_removed(comment: Candidate, source: str, comment_id: str) -> bool:
    """For a comment that has this id: whether it is the one that the source means by it."""
    is_its_own = bool(source) and (source, comment_id) in comment.keys
    is_linked = comment.fields["url"].endswith(f"#comment-{comment_id}")
    return is_its_own or is_linked or bool(_UNIQUE_ID.search(comment_id))


def match(incoming: list[Candidate], known: list[Candidate], *, complete: bool) -> Pairs:
    """Pairs one source's comments, each of which has one key, with those that are known."""

    def is_under_another_id(new: Candidate, old: Candidate) -> bool:
        # A platform's two ids are two comments, unless it no longer has the first.
        is_free = not _is_same_platform(new, old) or (complete and not old.is_removed)
        return is_free and _is_repeated(new, old)

    pairs: Pairs = {}
    if not known:
        return pairs
    worded = [new for new in incoming if not new.is_placeholder]
    for look_up, is_same in (
        (ids_of, _is_unchanged),
        (ids_of, _is_edited_on_its_platform),
        (_fingerprints_by_time, is_under_another_id),
        (_fingerprints_by_author, is_under_another_id),
        (_fingerprints, is_under_another_id),
        (ids_of, _is_edited_in_a_file),
        (ids_of, _has_another_name),
        (_fingerprints, _is_on_another_route),
    ):
        _pair(worded, known, look_up, is_same, pairs)
    # A placeholder has little but its id, which may be a row number. The other pairs tell.
    numbered_alike = any(new.keys[0][1] in ids_of(old) for new, old in pairs.items())

    def is_deleted_form(new: Candidate, old: Candidate) -> bool:
        if not (new.is_placeholder or old.is_placeholder):
            return False
        if new.platforms and old.platforms:
            return _has_platform_id(new, old)
        times = _times_agree(new, old)
        return times is not False and bool(
            times or numbered_alike or _UNIQUE_ID.search(new.keys[0][1])
        )

    def are_both_placeholders(new: Candidate, old: Candidate) -> bool:
        is_one_source = new.keys[0] in old.keys or not (new.platforms and old.platforms)
        return new.is_placeholder and old.is_placeholder and is_one_source

    _pair(incoming, known, ids_of, are_both_placeholders, pairs)
    _pair(incoming, known, ids_of, is_deleted_form, pairs)
    if incoming and incoming[0].platforms:
        elsewhere = [c for c in known if c.platforms and not _is_same_platform(c, incoming[0])]
        _pair(incoming, elsewhere, Candidate.openings, _has_boilerplate, pairs)
    return pairs


def match_copies(incoming: list[Candidate], known: list[Candidate]) -> Pairs:
    """Pairs two outlets' copies of a thread. Their pseudonyms differ, so authors say nothing."""

    def is_alike(new: Candidate, old: Candidate) -> bool:
        return new.has_wording_of(old) and _times_agree(new, old) is not False

    def is_copy(new: Candidate, old: Candidate) -> bool:
        return is_alike(new, old) and (new.is_distinctive or bool(_times_agree(new, old)))

    pairs: Pairs = {}
    for look_up, is_same in (
        (ids_of, is_copy),
        (ids_of, lambda new, old: any(key[0] and key in old.keys for key in new.keys)),
        (_fingerprints_by_time, is_copy),
        (_fingerprints, is_copy),
    ):
        _pair(incoming, known, look_up, is_same, pairs)
    # Where the long comments are the same, so are the short ones under the same ids.
    if 2 * len(pairs) > sum(new.is_distinctive for new in incoming):
        _pair(incoming, known, ids_of, is_alike, pairs)
    return pairs


def _pair(
    incoming: list[Candidate],
    known: list[Candidate],
    look_up: Callable[[Candidate], Iterable[str]],
    is_same: Callable[[Candidate, Candidate], bool],
    pairs: Pairs,
) -> None:
    """Adds to `pairs`, trying `is_same` on the unpaired comments that share a `look_up` value."""
    waiting, taken = [new for new in incoming if new not in pairs], set(pairs.values())
    index: defaultdict[str, OrderedDict[Candidate, None]] = defaultdict(OrderedDict)
    for old in known if waiting else ():
        for value in () if old in taken else look_up(old):
            index[value][old] = None
    for new in waiting if index else ():
        found = (old for value in look_up(new) for old in islice(index.get(value, ()), _MOST_TRIED))
        if same := next((old for old in found if is_same(new, old)), None):
            pairs[new] = same
            for value in look_up(same):
                index[value].pop(same, None)


def _is_unchanged(new: Candidate, old: Candidate) -> bool:
    if not new.has_wording_of(old) or _authors_agree(new, old) is False:
        return False
    return _has_platform_id(new, old) or _times_agree(new, old) is not False


def _is_edited_on_its_platform(new: Candidate, old: Candidate) -> bool:
    return _has_platform_id(new, old) and _authors_agree(new, old) is not False


def _is_repeated(new: Candidate, old: Candidate) -> bool:
    """For equal wording under different ids."""
    authors, times = _authors_agree(new, old), _times_agree(new, old)
    if authors is False or times is False:
        return False
    if times or new.is_distinctive or new.platforms != old.platforms:
        return True
    # One reader may well say "Agreed" twice, and then the source gives two ids.
    return bool(authors) and any(_MADE_UP_ID.fullmatch(c.keys[0][1]) for c in (new, old))


def _is_edited_in_a_file(new: Candidate, old: Candidate) -> bool:
    """An edit changes the wording, but neither who wrote it nor when."""
    authors, times = _authors_agree(new, old), _times_agree(new, old)
    if authors is False or times is False or (new.platforms and old.platforms):
        return False
    if (authors and times) or _UNIQUE_ID.search(new.keys[0][1]):
        return True
    likeness = dice(*(shingles(each.fields["text"], 3) for each in (new, old)))
    is_added_to = bool(old.letters) and new.letters.startswith(old.letters)
    if authors or times:
        return is_added_to or likeness >= 0.5
    return old.is_distinctive and (is_added_to or likeness >= 0.9)


def _has_another_name(new: Candidate, old: Candidate) -> bool:
    is_equal, times = new.has_wording_of(old), _times_agree(new, old)
    if _has_platform_id(new, old):
        return is_equal or bool(times)
    return is_equal and new.is_distinctive and bool(times)


def _is_on_another_route(new: Candidate, old: Candidate) -> bool:
    """One route gives a commenter's handle and another their full name."""
    is_other_route = bool(new.platforms or old.platforms) and not _is_same_platform(new, old)
    return is_other_route and new.is_distinctive and _times_agree(new, old) is not False


def _has_boilerplate(new: Candidate, old: Candidate) -> bool:
    shorter, longer = sorted((new.letters, old.letters), key=len)
    is_within = shorter in longer and len(longer) - len(shorter) <= 2 * _BOILERPLATE
    return is_within and False not in (_authors_agree(new, old), _times_agree(new, old))


def _authors_agree(new: Candidate, old: Candidate) -> bool | None:
    """None if that is not known, as for the times."""
    return not set(new.authors).isdisjoint(old.authors) if new.authors and old.authors else None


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


def _fingerprints_by_author(comment: Candidate) -> Iterable[str]:
    return [f"{text} {author}" for text in comment.fingerprints for author in comment.authors]


def _fingerprints_by_time(comment: Candidate) -> Iterable[str]:
    when = comment.fields["published"]
    return [f"{text} {when}" for text in comment.fingerprints if when]
