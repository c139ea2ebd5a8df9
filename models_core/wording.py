"""The phrases that set two sides' articles on one subject apart.

A phrase counts once in an article, and a run of words that two articles share counts in neither,
so no single long text, wire copy or repeated footer can make one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex

from models_core.statistics import discoveries, fisher_p_value
from models_core.text import tokens
from models_core.text.frequency import word_frequency
from models_core.text.spelling import without_possessive
from models_core.wordgraph.corpus import BOILERPLATE_REPEATS, NEWS_STOP_WORDS
from models_core.wordgraph.tokens import outlet_name_pattern

FEWEST_USES = 4
_PHRASES_A_SIDE, _LEAST_Z = 15, 2.0
_LONGEST_PHRASE, _SHINGLE_WORDS, _WORDS_AN_ARTICLE = 4, 8, 500
_NEAR, _LONGEST_CAPTION = 4, 3  # in sentences
_EXAMPLES, _EXAMPLE_LENGTH = 2, 140
_EVERYDAY = 2.5e-5  # of all words in general use
# The prior weighs as much as this many articles.
_PRIOR_ARTICLES = 20
# A phrase is of the subject if this many times as common there as in the side's other articles.
_LEAST_LIFT = 1.5
# And it is a side's if this many times as large a share of its articles have it.
_LEAST_RATIO = 1.5
# Two phrases are one finding if the one accounts for this much of the other's articles.
_SAME_FINDING = 0.6
_ONE_OUTLETS = 0.8  # of its uses
PROSE = regex.compile(r"[\p{Sentence_Terminal}:…][\s\"”“’'»」』]*$|\p{Thai}$")


class Text(NamedTuple):
    outlet: str
    byline: str
    sentences: Sequence[tuple[int, str]]
    """Each with the number of its paragraph."""


class Side(NamedTuple):
    on_subject: Sequence[Text]
    others: Sequence[Text]
    """Some of its articles on other subjects, which tell its house style and make the prior."""


class Use(NamedTuple):
    text: int
    sentence: int
    written: str


class Phrase(NamedTuple):
    written: str
    uses: tuple[list[Use], list[Use]]
    """On the first side and the second: one for each article."""
    log_odds: float
    z: float
    is_clear: bool
    """Whether it holds at the false discovery rate, among all the phrases tested."""


class Contrast(NamedTuple):
    phrases: tuple[list[Phrase], list[Phrase]]
    counted: tuple[int, int]
    """The articles that are no copies."""
    tested: int


class _Sentence(NamedTuple):
    number: int
    text: str
    words: list[str]
    shingles: list[int]


_Key = tuple[str, ...]
_Index = dict[_Key, list[Use]]


def log_odds(
    here: np.ndarray, of_here: float, there: np.ndarray, of_there: float, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's log-odds ratio between two samples, and its z-score: above 0 if commoner here.

    From Monroe, Colaresi and Quinn (2008). `here` and `there` count each term, of so many in all.
    `prior` is the informative Dirichlet prior: positive pseudo-counts in proportion to the terms'
    frequencies in a wider corpus. The larger their sum, the more a rare term is held near 0.
    """

    def logit(counts: np.ndarray, total: float) -> np.ndarray:
        return np.log((counts + prior) / np.maximum(total + prior.sum() - counts - prior, 1))

    ratio = logit(here, of_here) - logit(there, of_there)
    return ratio, ratio / np.sqrt(1 / (here + prior) + 1 / (there + prior))


def contrast(
    sides: Sequence[Side],
    language: str,
    outlet_names: Collection[str],
    mentions: Callable[[str], object] = lambda sentence: False,
) -> Contrast:
    """For each of two sides, the phrases that it uses more than the other, the surest first.

    Given `mentions`, which tells a sentence that names the subject, only the passages around
    those are read. Otherwise it is each article's opening.
    """
    texts = [*(side.on_subject for side in sides), *(side.others for side in sides)]
    originals, shared = _without_copies(texts)
    indexes = [_index(each, shared, language, mentions) for each in originals]
    articles = np.array([len(each) for each in originals])
    counted = len(originals[0]), len(originals[1])
    keys = sorted({key for index in indexes[:2] for key in index if len(index[key]) >= FEWEST_USES})
    if not keys or not all(counted):
        return Contrast(([], []), counted, 0)

    counts = np.array([[len(index.get(key, ())) for key in keys] for index in indexes])
    # Of all uses of any phrase, so that longer articles do not win every one.
    totals = [sum(map(len, index.values())) for index in indexes]
    prior = counts.sum(axis=0) * _PRIOR_ARTICLES / articles.sum()
    ratio, z = log_odds(counts[0], totals[0], counts[1], totals[1], prior)
    # An exact test, since z understates a phrase that one side all but never uses.
    p_values = [fisher_p_value(a, totals[0], b, totals[1]) for a, b in counts[:2].T.tolist()]
    is_clear = discoveries(p_values)

    shares = counts / np.maximum(articles, 1)[:, None]
    names = list(filter(None, map(outlet_name_pattern, outlet_names)))
    found: tuple[list[Phrase], list[Phrase]] = [], []
    for side, sign in enumerate((1, -1)):
        is_candidate = (sign * z >= np.where(is_clear, 0, _LEAST_Z)) & (counts[side] >= FEWEST_USES)
        is_candidate &= shares[side] >= _LEAST_RATIO * shares[1 - side]
        is_candidate &= shares[side] >= _LEAST_LIFT * shares[side + 2]
        ranked = sorted(np.flatnonzero(is_candidate), key=lambda at: (~is_clear[at], -sign * z[at]))
        candidates = {keys[at]: at for at in ranked}
        for key in _distinct(candidates, indexes[side]):
            at, uses = candidates[key], indexes[side][key]
            written = Counter(use.written for use in uses).most_common(1)[0][0]
            is_telling = is_clear[at] or not _is_everyday(written, language)
            if is_telling and _is_wording(uses, texts[side], names):
                both = indexes[0].get(key, []), indexes[1].get(key, [])
                figures = float(ratio[at]), float(z[at]), bool(is_clear[at])
                found[side].append(Phrase(written, both, *figures))
            if len(found[side]) == _PHRASES_A_SIDE:
                break
        found[side].sort(key=lambda phrase: (not phrase.is_clear, -abs(phrase.z)))
    return Contrast(found, counted, len(keys))


def examples(
    uses: Sequence[Use], texts: Sequence[Text], mentions: Callable[[str], object]
) -> list[Use]:
    """A few uses in sentences of a readable length, from different outlets where there are any."""

    def awkwardness(use: Use) -> tuple[bool, int]:
        sentence = texts[use.text].sentences[use.sentence][1]
        aside = 0 if mentions(sentence) else _EXAMPLE_LENGTH
        return _is_at_the_foot(use, texts), abs(len(sentence) - _EXAMPLE_LENGTH) + aside

    ranked = sorted(uses, key=awkwardness)
    best_of_outlet = {texts[use.text].outlet: use for use in reversed(ranked)}
    return sorted(ranked, key=lambda use: use not in best_of_outlet.values())[:_EXAMPLES]


def _without_copies(
    collections: Sequence[Sequence[Text]],
) -> tuple[list[dict[int, list[_Sentence]]], set[int]]:
    """The prose of each text that is no copy, less boilerplate; and the shingles they share."""
    seen: set[int] = set()
    shared: set[int] = set()
    by_outlet: Counter[tuple[str, int]] = Counter()
    originals: list[dict[int, list[_Sentence]]] = [{} for _ in collections]
    for kept, texts in zip(originals, collections, strict=True):
        for position, text in enumerate(texts):
            prose = list(_prose(text))
            shingles = {shingle for sentence in prose for shingle in sentence.shingles}
            if 2 * len(known := shingles & seen) < len(shingles):
                kept[position] = prose
                shared |= known
                seen |= shingles
                by_outlet.update((text.outlet, shingle) for shingle in known)
    # Its first use was not counted.
    boilerplate = {key[1] for key, count in by_outlet.items() if count >= BOILERPLATE_REPEATS - 1}
    for kept in originals:
        for prose in kept.values():
            prose[:] = (each for each in prose if boilerplate.isdisjoint(each.shingles))
    return originals, shared


def _prose(text: Text) -> Iterator[_Sentence]:
    """Without captions, credits and headings, which end in no full stop or name the outlet."""
    own_name = outlet_name_pattern(text.outlet)
    for _, numbered in groupby(enumerate(text.sentences), lambda each: each[1][0]):
        paragraph = [(number, sentence) for number, (_, sentence) in numbered]
        prose = [
            (number, sentence)
            for number, sentence in paragraph
            if PROSE.search(sentence) and unnamed(sentence, [own_name]) == sentence
        ]
        if len(prose) == len(paragraph) or len(paragraph) > _LONGEST_CAPTION:
            for number, sentence in prose:
                words = tokens.words(sentence)
                plain = tuple(word.casefold().replace("’", "'") for word in words)
                runs = tokens.ngrams(plain, min(_SHINGLE_WORDS, len(plain)))
                yield _Sentence(number, sentence, words, list(map(hash, runs)))


def unnamed(sentence: str, names: Iterable[re.Pattern[str] | None]) -> str:
    """In lower case a name, such as "the nation", is ordinary words."""
    for name in filter(None, names):
        sentence = name.sub(lambda found: found[0] if found[0].islower() else "", sentence)
    return sentence


def _index(
    texts: dict[int, list[_Sentence]],
    shared: set[int],
    language: str,
    mentions: Callable[[str], object],
) -> _Index:
    """Each phrase's first use in each text."""
    index: _Index = defaultdict(list)
    for position, prose in texts.items():
        if named := [at for at, sentence in enumerate(prose) if mentions(sentence.text)]:
            distances = abs(np.subtract.outer(range(len(prose)), named)).min(axis=1)
            prose = [prose[at] for at in distances.argsort(stable=True) if distances[at] <= _NEAR]
        first: dict[_Key, Use] = {}
        read = 0
        for sentence in prose:
            for key, written in _phrases(sentence, shared, language):
                if key not in first:
                    first[key] = Use(position, sentence.number, written)
            if (read := read + len(sentence.words)) >= _WORDS_AN_ARTICLE:
                break
        for key, use in first.items():
            index[key].append(use)
    return dict(index)


def _phrases(sentence: _Sentence, shared: set[int], language: str) -> Iterator[tuple[_Key, str]]:
    """Runs of words that no punctuation parts, as lemmas. Stop words may be in the middle."""
    _, text, words, shingles = sentence
    terms = [_term(word, language) for word in words]
    for at, shingle in enumerate(shingles):
        if shingle in shared:
            terms[at : at + _SHINGLE_WORDS] = [None] * len(words[at : at + _SHINGLE_WORDS])
    starts, ends = [], [0]
    for word in words:
        starts.append(text.find(word, ends[-1]))
        ends.append(starts[-1] + len(word))
    for at, end in enumerate(ends[1:-1]):
        if text[end : end + 1] == ".":  # An abbreviation, such as "Calif."
            terms[at] = None
    for first in (at for at, term in enumerate(terms) if term):
        key: _Key = ()
        for last in range(first, min(len(words), first + _LONGEST_PHRASE)):
            if key and text[ends[last] : starts[last]] not in ("", " ", "-"):
                break
            key += (terms[last] or words[last].lower(),)
            if terms[last]:
                yield key, without_possessive(text[starts[first] : ends[last + 1]])


@lru_cache(maxsize=1 << 17)
def _term(word: str, language: str) -> str | None:
    term = None if tokens.is_number(word) else tokens.term(word, language)
    return None if term in NEWS_STOP_WORDS.get(language, ()) else term


def _distinct(candidates: Collection[_Key], index: _Index) -> Iterator[_Key]:
    """In their order, each as the longest phrase that it usually stands in, and each once."""
    articles = {k: {use.text for use in uses} for k, uses in index.items() if len(uses) > 2}
    with_term = defaultdict(list)
    for key in articles:
        for term in key:
            with_term[term].append(key)

    def explains(other: _Key, key: _Key) -> bool:
        return len(articles[key] & articles[other]) >= _SAME_FINDING * len(articles[key])

    taken: list[_Key] = []
    for key in candidates:
        longer = (o for o in with_term[key[0]] if set(key) <= set(o) and explains(o, key))
        best = max(longer, key=len)
        is_told = any(set(best) & set(o) and explains(o, best) and explains(best, o) for o in taken)
        if best in candidates and not is_told:
            taken.append(best)
            yield best


def _is_everyday(written: str, language: str) -> bool:
    """Chance throws up many a word such as "frequently", which alone tells a reader nothing."""
    return len(tokens.words(written)) == 1 and word_frequency(written.lower(), language) > _EVERYDAY


def _is_wording(uses: Sequence[Use], texts: Sequence[Text], names: list[re.Pattern[str]]) -> bool:
    """Not if it is mostly one lesser outlet's of a group, or in a name, a byline or a footer."""
    [(outlet, most)] = Counter(texts[use.text].outlet for use in uses).most_common(1)
    if most >= _ONE_OUTLETS * len(uses) and 2 * sum(t.outlet == outlet for t in texts) < len(texts):
        return False
    sample, idle = uses[:: max(1, len(uses) // 12)], 0
    for use in sample:
        _, byline, sentences = texts[use.text]
        is_name = use.written not in unnamed(sentences[use.sentence][1], names)
        idle += is_name or (use.written in byline) or _is_at_the_foot(use, texts)
    return 2 * idle <= len(sample)


def _is_at_the_foot(use: Use, texts: Sequence[Text]) -> bool:
    return use.sentence >= max(_LONGEST_CAPTION, len(texts[use.text].sentences) - 2)
