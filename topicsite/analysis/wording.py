"""The stored result behind the wording of two sides: see models_core/wording.py."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count

from topicsite.analysis.comparison import Side, analysis_version
from topicsite.analysis.results import stored_result
from topicsite.analysis.scope import Scope
from topicsite.corpus.models import Article, Outlet, Sentence
from topicsite.corpus.search.query import Query
from topicsite.support.bulk import batched, evenly

if TYPE_CHECKING:
    from models_core.wording import Text

# They bound the work, whatever is asked.
MOST_ARTICLES, _OTHER_ARTICLES, _MOST_SENTENCES, _LONGEST_SENTENCE = 700, 200, 150, 1000


class Phrase(NamedTuple):
    written: str
    uses: list[dict[int, str]]
    """For the first side and the second: a sentence's id for each article, with its spelling."""
    outlets: int
    """How many of its own side's outlets use it."""
    examples: list[int]
    log_odds: float
    z: float
    is_clear: bool


class Wording(NamedTuple):
    """Of one side."""

    articles: int
    of_articles: int
    counted: int
    """The articles on the subject that were read, less copies."""
    phrases: list[Phrase]


class Contrast(NamedTuple):
    sides: list[Wording]
    language: str
    tested: int


@stored_result("Reading how each side words it", analysis_version)
def wording(scope: Scope, sides: tuple[Side, Side]) -> Contrast:
    """The subject is the scope's words and topic."""
    from models_core import wording as model

    scopes = [replace(scope, outlets=side.outlets) for side in sides]
    language = scope.language or _common_language(scopes)
    on_subject = [_ids(replace(each, language=language)) for each in scopes]
    everything = [_ids(replace(each, language=language, words="", topic=None)) for each in scopes]
    read = [_read(evenly(ids, MOST_ARTICLES)) for ids in on_subject]
    others = [
        _read(evenly(sorted(set(ids) - set(own)), _OTHER_ARTICLES))[0]
        for ids, own in zip(everything, on_subject, strict=True)
    ]
    mentions = Query.parse(scope.words).count_in if scope.words else lambda text: 0
    found = model.contrast(
        [model.Side(texts, rest) for (texts, _), rest in zip(read, others, strict=True)],
        language or "en",
        Outlet.objects.values_list("name", flat=True),
        mentions,
    )

    def stored(phrase: model.Phrase, side: int) -> Phrase:
        (texts, sentence_ids), own = read[side], phrase.uses[side]
        uses = [
            {ids[use.text][use.sentence]: use.written for use in its}
            for (_, ids), its in zip(read, phrase.uses, strict=True)
        ]
        chosen = model.examples(own, texts, mentions)
        examples = [sentence_ids[use.text][use.sentence] for use in chosen]
        outlets = len({texts[use.text].outlet for use in own})
        return Phrase(phrase.written, uses, outlets, examples, *phrase[2:])

    wordings = [
        Wording(
            len(on_subject[side]),
            len(everything[side]),
            found.counted[side],
            [stored(phrase, side) for phrase in found.phrases[side]],
        )
        for side in (0, 1)
    ]
    return Contrast(wordings, language, found.tested)


def _common_language(scopes: list[Scope]) -> str:
    """That in which the side with fewer articles has most."""
    this, that = (
        Counter(dict(each.analysed_articles().values_list("language").annotate(Count("pk"))))
        for each in scopes
    )
    return next((code for code, _ in (this & that or this + that).most_common(1)), "")


def _ids(scope: Scope) -> list[int]:
    return list(scope.analysed_articles().order_by("day", "pk").values_list("pk", flat=True))


def _read(article_ids: list[int]) -> tuple[list["Text"], list[list[int]]]:
    """The articles' texts, and the ids of their sentences."""
    from models_core.wording import Text

    sentences, sentence_ids = defaultdict(list), defaultdict(list)
    credits: dict[int, tuple[str, str]] = {}
    for batch in batched(article_ids):
        articles = Article.objects.filter(pk__in=batch).values_list("pk", "outlet__name", "byline")
        credits |= {pk: (outlet, byline) for pk, outlet, byline in articles}
        rows = Sentence.objects.filter(article__in=batch, number__lt=_MOST_SENTENCES)
        for article_id, pk, paragraph, text in rows.values_list(
            "article", "pk", "paragraph", "text"
        ):
            sentences[article_id].append((paragraph, text[:_LONGEST_SENTENCE]))
            sentence_ids[article_id].append(pk)
    texts = [Text(*credits[pk], sentences[pk]) for pk in article_ids]
    return texts, [sentence_ids[pk] for pk in article_ids]
