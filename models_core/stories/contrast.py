"""How the outlets' versions of one story differ, and which of them ran the same wire copy."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress, filterfalse, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from models_core.stories.index import TfidfIndex
from models_core.stories.terms import TermWeights, content_words, term_key
from models_core.text.spelling import display_spellings
from models_core.text.tokens import ngrams, words
from models_core.text.vocabulary import Vocabulary
from models_core.wordgraph.tokens import outlet_name_pattern
from models_core.wording import PROSE, log_odds, unnamed

_WORDS_AN_OUTLET = 8
_FEWEST_MENTIONS = 2  # one may be chance
_LEAST_RATIO = np.log(2)
_HABIT_LIFT = 5
# The prior: each term was seen half a time, and as often as in ten articles of those days.
_UNSEEN_MENTIONS, _PRIOR_ARTICLES = 0.5, 10
# Headlines and sentences add capitals, so a word is shown in lower case if it ever is written so.
_WEIGHT_OF_CAPITALS = 1e-6

# A line of few words that is no sentence is a byline, a role, a credit or a link.
_LONGEST_CREDIT = 14
_CREDIT = re.compile(
    r"^(?:By(?: [A-Z][\w.’'-]*| and)+|(?:\w+ )?[Rr]eporting by .*|.{0,200} contributed to this .*)"
    r"|^—.{1,60}\(@\w+\).*|@\w+|\([^()]{0,60}(?:Photo|Getty)[^()]{0,60}\)"
    # At the end of a caption: "Bo Quill/Agency", "AGENCY/Bo Quill".
    r"|(?:\b[A-Z][\w.’'-]{0,20} ){0,3}\b[A-Z][\w’'-]{0,20}/[A-Z].{0,50}[\w)]$",
    re.MULTILINE,
)

_SHINGLE_WORDS = 5
# Of the shorter text's shingles. Outlets cut agency copy and add their own boilerplate, while
# two articles that merely quote the same statement share far less.
_LEAST_SHARED = 0.6
_FEWEST_SHINGLES = 25


class Report(NamedTuple):
    outlet: int
    byline: str
    title: str
    text: str


class Background:
    """The articles around a story, which tell rare terms, and each outlet's habitual ones."""

    def __init__(
        self, terms: Sequence[TermWeights], outlets: Sequence[int], names: Mapping[int, str]
    ) -> None:
        """`names` are those of all outlets."""
        self._terms, self._outlets, self._names = terms, np.array(outlets), names
        self._index = cache(self._make_index)

    def _make_index(self, outlet: int | None) -> TfidfIndex:
        return TfidfIndex(list(compress(self._terms, (self._outlets == outlet) | (outlet is None))))

    def distinctive_words(self, reports: Sequence[Report], language: str) -> dict[int, list[str]]:
        """For each outlet of a story, the words that it uses far more than the others, best first.

        They rank by the z-score of their log-odds ratio, times their IDF.
        """
        if len({report.outlet for report in reports}) < 2:
            return {}
        uses: dict[int, list[tuple[str, str, float]]] = defaultdict(list)
        articles: dict[int, Counter[str]] = defaultdict(Counter)
        for report in reports:
            own = _uses(report, self._names.get(report.outlet, ""), language)
            uses[report.outlet] += own
            articles[report.outlet].update({term for term, _, _ in own})
        mentions = Counter(term for own in uses.values() for term, _, _ in own)
        found = {}
        for outlet, own in uses.items():
            counts, spellings = Counter(term for term, _, _ in own), display_spellings(own)
            terms = sorted(term for term, count in counts.items() if count >= _FEWEST_MENTIONS)
            keys = np.array([term_key(term) for term in terms], np.uint32)
            here, everywhere, in_story = (
                np.array([each[term] for term in terms])
                for each in (counts, mentions, articles[outlet])
            )
            idf = self._index(None).idf_of(keys)
            prior = _UNSEEN_MENTIONS + _PRIOR_ARTICLES * np.exp(-idf)
            ratio, z = log_odds(
                here, len(own), everywhere - here, mentions.total() - len(own), prior
            )
            stands_out = (ratio >= _LEAST_RATIO) & ~self._is_habit(outlet, keys, in_story)
            best = (
                spellings[terms[at]] for at in np.argsort(-z * idf, kind="stable") if stands_out[at]
            )
            found[outlet] = list(islice(filterfalse(self._is_a_name, best), _WORDS_AN_OUTLET))
        return found

    def _is_habit(self, outlet: int, keys: np.ndarray, in_story: np.ndarray) -> np.ndarray:
        """Its other articles have it too, and other outlets' seldom: a photographer, a footer."""
        own, whole = self._index(outlet), self._index(None)
        here = own.frequency_of(keys)
        elsewhere = (whole.frequency_of(keys) - here) / max(whole.size - own.size, 1)
        return here - in_story >= np.maximum(_FEWEST_MENTIONS, _HABIT_LIFT * elsewhere * own.size)

    def _is_a_name(self, word: str) -> bool:
        # A pattern is slow to compile, so only those are tried whose name has the word's ending.
        ending = word[-3:].lower()
        likely = (name for name in self._names.values() if ending in name.lower())
        patterns = filter(None, map(outlet_name_pattern, likely))
        return not word.islower() and any(pattern.fullmatch(word) for pattern in patterns)


def _uses(report: Report, outlet: str, language: str) -> list[tuple[str, str, float]]:
    """Each use of a term that is no number and no credit, as `display_spellings` takes it."""
    lines = _CREDIT.sub("", report.text).splitlines()
    text = "\n".join([report.title, *filter(_is_prose, lines)])
    text = unnamed(text, [outlet_name_pattern(outlet)])
    authors = set(words(report.byline))
    return [
        (term, word, 1 if word.islower() else _WEIGHT_OF_CAPITALS)
        for word, term in content_words(text, language)
        if not term[0].isdigit() and word not in authors
    ]


def _is_prose(line: str) -> bool:
    return bool(PROSE.search(line)) or len(words(line)) > _LONGEST_CREDIT


def wire_groups(texts: Sequence[str], outlets: Sequence[int]) -> list[int | None]:
    """For the articles of one story: the same number for those that share a text, else None."""
    if len(set(outlets)) < 2:
        return [None] * len(texts)
    shingles = [_shingles(text) for text in texts]
    vocabulary = Vocabulary(set().union(*shingles))
    incidence = vocabulary.encode(shingles).counts(len(vocabulary))
    shared, sizes = (incidence @ incidence.T).toarray(), np.diff(incidence.indptr)
    shorter = np.minimum.outer(sizes, sizes)
    same_text = (shared >= _LEAST_SHARED * shorter) & (shorter >= _FEWEST_SHINGLES)
    same_text &= np.not_equal.outer(outlets, outlets)
    groups = connected_components(same_text, directed=False)[1].tolist()
    return [group if row.any() else None for group, row in zip(groups, same_text, strict=True)]


def _shingles(text: str) -> set[str]:
    return set(map(" ".join, ngrams(words(text.casefold().replace("’", "'")), _SHINGLE_WORDS)))
