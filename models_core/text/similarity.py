"""Near-duplicate texts, by character shingles, which need no word boundaries."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence

_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if _NOT_A_LETTER.match(chr(code)))
# In fewer letters than this the signs carry the meaning: "+1" is not "-1".
_FEWEST_LETTERS = 4
_EDITED_SENTENCE = 0.6
# Comparing is quadratic, and a text with this many new sentences was not edited but replaced.
_MOST_EDITS = 300


def normalized(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation or Unicode form."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Most signs are ASCII, and bytes lose them ten times quicker.
    letters = folded.encode(errors="ignore").translate(None, _ASCII_SIGNS).decode()
    if not letters.isalnum():
        letters = _NOT_A_LETTER.sub("", letters)
    return letters if len(letters) >= _FEWEST_LETTERS else "".join(folded.split())


def shingles(text: str, size: int) -> set[str]:
    letters = normalized(text)
    return {letters[at : at + size] for at in range(max(1, len(letters) - size + 1))}


def dice(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def containment(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part)


def match_sentences(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """From the index of each sentence in `after` that survived, perhaps edited, to its old one."""
    unmatched: defaultdict[str, deque[int]] = defaultdict(deque)
    for at, sentence in enumerate(before):
        unmatched[normalized(sentence)].append(at)
    pairs = {}
    for at, sentence in enumerate(after if before else ()):
        if same := unmatched.get(normalized(sentence)):
            pairs[at] = same.popleft()

    gone = [at for same in unmatched.values() for at in same]
    added = [at for at in range(len(after)) if at not in pairs]
    if not 0 < min(len(gone), len(added)) <= _MOST_EDITS:
        return pairs
    old = {at: shingles(before[at], 3) for at in gone}
    new = {at: shingles(after[at], 3) for at in added}
    scored = ((dice(new[here], old[there]), here, there) for here in new for there in old)
    edits = (edit for edit in scored if edit[0] >= _EDITED_SENTENCE)
    for _, here, there in sorted(edits, key=lambda edit: -edit[0]):
        if here not in pairs and there in old:
            pairs[here] = there
            del old[there]
    return pairs
