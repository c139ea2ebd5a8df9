"""The tokens of many articles as arrays, and the periods that a long corpus is cut into."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

import numpy as np

from models_core.text.tokens import words
from models_core.wordgraph.tokens import BREAK, STOP, TokenizedArticle

# A paragraph under this many different headlines of one outlet is boilerplate.
BOILERPLATE_REPEATS = 3

# Datelines, titles and picture credits, which news carries whatever it is about.
_NEWS_STOP_WORDS = {
    "en": frozenset(
        """monday tuesday wednesday thursday friday saturday sunday jan feb aug sept oct nov dec
        january february april june july august september october november december today
        yesterday a.m p.m sen rep gov dr jr getty afp photo advertisement according amid""".split()  # noqa: SIM905
    )
}

FEWEST_ARTICLES = 300  # in a period


class Corpus(NamedTuple):
    language: str
    article_count: int
    terms: list[str]  # in alphabetical order
    spellings: list[str]  # each way in which a term is written
    term_of_spelling: np.ndarray  # int32 (spellings,)
    spelling: np.ndarray  # int32 (tokens,)
    article: np.ndarray  # int32 (tokens,)
    sentence: np.ndarray  # int32 (tokens,), numbered through the corpus
    in_headline: np.ndarray  # bool (tokens,)
    opens_sentence: np.ndarray  # bool (tokens,)
    joined: np.ndarray  # bool (tokens,): nothing stands between it and the token before

    @property
    def term(self) -> np.ndarray:
        return self.term_of_spelling[self.spelling]


def build_corpus(articles: Sequence[TokenizedArticle], stop_words: Iterable[str] = ()) -> Corpus:
    """Arrays for `articles` in one language, less boilerplate and all forms of `stop_words`."""
    language = articles[0].language
    numbers: dict[str, int] = defaultdict(count().__next__)
    stop, _ = numbers[STOP], numbers[BREAK]
    parts = [
        np.fromiter(map(numbers.__getitem__, part.split()), np.int32)
        for part in _headlines_and_bodies(articles)
    ]
    stream = np.concatenate(parts)
    part = np.repeat(np.arange(len(parts), dtype=np.int32), [len(tokens) for tokens in parts])

    pairs = [token.partition("/")[::2] for token in numbers]
    unwanted = {word.lower() for entry in stop_words for word in words(entry)}
    unwanted |= {term for written, term in pairs if written.lower() in unwanted}
    terms = sorted(
        {term for _, term in pairs} - unwanted - _NEWS_STOP_WORDS.get(language, set()) - {""}
    )
    index = {term: number for number, term in enumerate(terms)}
    term_of_spelling = np.array([index.get(term, -1) for _, term in pairs], np.int32)

    is_word = term_of_spelling[stream] >= 0
    is_stop = stream == stop
    return Corpus(
        language=language,
        article_count=len(articles),
        terms=terms,
        spellings=[written for written, _ in pairs],
        term_of_spelling=term_of_spelling,
        spelling=stream[is_word],
        article=part[is_word] // 2,
        sentence=np.cumsum(is_stop, dtype=np.int32)[is_word],
        in_headline=part[is_word] % 2 == 0,
        opens_sentence=np.roll(is_stop, 1)[is_word],
        joined=np.roll(is_word, 1)[is_word],
    )


def _headlines_and_bodies(articles: Sequence[TokenizedArticle]) -> Iterator[str]:
    """Each article's headline, then its body without the paragraphs that its outlet repeats."""
    # Copies of one article share a headline, and so do not make each other boilerplate.
    under_headline: dict[tuple[str, str], set[str]] = defaultdict(set)
    split = [(article.outlet, article.tokens.split("\n")) for article in articles]
    for outlet, (headline, *paragraphs) in split:
        under_headline[outlet, headline].update(paragraphs)
    repeats = Counter(
        (outlet, paragraph)
        for (outlet, _), paragraphs in under_headline.items()
        for paragraph in paragraphs
    )
    for outlet, (headline, *paragraphs) in split:
        yield headline
        yield " ".join(line for line in paragraphs if repeats[outlet, line] < BOILERPLATE_REPEATS)


def split_into_periods(days: Sequence[date], fewest: int = FEWEST_ARTICLES) -> list[list[int]]:
    """Positions in `days`, grouped into runs of calendar months with `fewest` articles or more.

    One graph of a year would blur a month's stories, and every new article would redo all of it.
    The newest months join the period before them until they have enough of their own, so new
    articles never move the bounds of earlier periods.
    """
    months = defaultdict(list)
    for position, day in enumerate(days):
        months[day.year, day.month].append(position)
    periods: list[list[int]] = []
    for month in sorted(months):
        if not periods or len(periods[-1]) >= fewest:
            periods.append([])
        periods[-1] += months[month]
    if len(periods) > 1 and len(periods[-1]) < fewest:
        periods[-2:] = [periods[-2] + periods[-1]]
    return periods
