"""The phrases that set two sides apart, with their sentences."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from topicsite.analysis.comparison import Side
from topicsite.analysis.wording import Contrast, Phrase
from topicsite.corpus.models import Sentence
from topicsite.queries.exports import Table
from topicsite.support.tables import Row

PHRASE_COLUMNS = [
    *("phrase", "side", "articles", "of_articles", "outlets"),
    *("other_side", "other_articles", "other_of_articles"),
    *("log_odds", "z", "clear", "examples"),
]
QUOTE_TABLE = Table("outlet", "title", "url", "day", "sentence")


class Quote(NamedTuple):
    """A sentence that uses a phrase."""

    written: str
    sentence_id: int
    sentence: str
    article_id: int
    outlet: str
    title: str
    url: str
    day: date

    @property
    def parts(self) -> tuple[str, str, str]:
        """The text before the phrase, the phrase, and the text after it."""
        return self.sentence.partition(self.written)


def quotes(uses: dict[int, str]) -> list[Quote]:
    """Newest first."""
    return [Quote(uses[row[0]], *row) for row in _sentences(uses)]


def examples(contrast: Contrast) -> list[list[tuple[Phrase, list[Quote]]]]:
    """Each side's phrases with their example sentences."""
    ids = {pk for side in contrast.sides for phrase in side.phrases for pk in phrase.examples}
    rows = {row[0]: row for row in _sentences(ids)}
    return [
        [
            (each, [Quote(each.uses[own][pk], *rows[pk]) for pk in each.examples if pk in rows])
            for each in side.phrases
        ]
        for own, side in enumerate(contrast.sides)
    ]


def phrase_rows(contrast: Contrast, sides: Sequence[Side]) -> Iterator[Row]:
    """Each row is from the view of the side that uses the phrase more."""
    for own, phrases in enumerate(examples(contrast)):
        for phrase, quoted in phrases:
            this, that = (
                (sides[at].name, len(phrase.uses[at]), contrast.sides[at].counted)
                for at in (own, 1 - own)
            )
            figures = round(abs(phrase.log_odds), 3), round(abs(phrase.z), 2), phrase.is_clear
            sentences = [quote.sentence for quote in quoted]
            values = phrase.written, *this, phrase.outlets, *that, *figures, sentences
            yield dict(zip(PHRASE_COLUMNS, values, strict=True))


def _sentences(ids: Collection[int]) -> Any:
    of_article = (f"article__{name}" for name in ("pk", "outlet__name", "title", "url", "day"))
    found = Sentence.objects.filter(pk__in=ids).order_by("-article__day", "-pk")
    return found.values_list("pk", "text", *of_article)
