"""An article's sentences with their heat, subject and margin notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.conf import settings
from django.utils.safestring import SafeString

from topicsite.analysis.models.linking import Hotspot
from topicsite.corpus.models import Article, Comment
from topicsite.corpus.search.query import Piece, Query
from topicsite.dashboard.common.charts import series_name
from topicsite.queries.articles import Subject, subjects_of
from topicsite.queries.hotspots import with_representatives

HEAT_LEVELS = 4
# The deepest tint takes at least this much heat, so that one stray comment does not look hot.
LEAST_FULL_HEAT = 3


@dataclass
class MarkedSentence:
    pk: int
    text: str
    paragraph: int
    start: float
    """Where it begins, as a percentage of the article."""
    width: float
    subject: Subject | None
    opens_subject: bool
    heat_share: float = 0
    """Its heat against the deepest tint's."""
    hotspot: Hotspot | None = None
    representatives: Sequence[Comment] = ()
    pieces: Sequence[Piece] = ()
    """Its text, if that has words of the search that led here."""

    @property
    def classes(self) -> str:
        is_only_near = self.hotspot and not self.hotspot.comment_count
        # A little heat gives no tint, or a busy thread would tint every sentence.
        level = round(HEAT_LEVELS * self.heat_share)
        names = [
            f"heat-{level}" if level else "",
            "only-near" if is_only_near else "",
            series_name(self.subject.number) if self.subject else "",
        ]
        return " ".join(filter(None, names))

    @property
    def strip_place(self) -> str:
        return SafeString(f'x="{self.start:.2f}%" width="{self.width:.2f}%"')

    @property
    def strip_height(self) -> int:
        return round(15 + 85 * self.heat_share)


class AnnotatedArticle:
    def __init__(self, article: Article, representatives: int = 2, search: str = "") -> None:
        self.article = article
        self.query = Query.parse(search) if search else None
        self.subjects = subjects_of(article)
        self.hotspots = with_representatives(article.hotspots.order_by("rank"), representatives)

    @property
    def direction(self) -> str:
        # "auto" goes by the first letter, which is wrong for Arabic that opens with a Latin name.
        return "rtl" if self.article.language in settings.LANGUAGES_BIDI else "auto"

    @cached_property
    def sentences(self) -> list[MarkedSentence]:
        rows = list(self.article.sentences.values_list("pk", "text", "paragraph"))
        percent_per_character = 100 / max(1, sum(len(text) for _, text, _ in rows))
        subjects = {pk: subject for subject in self.subjects for pk in subject.sentence_ids}
        sentences: dict[int, MarkedSentence] = {}
        start, previous = 0.0, None
        for pk, text, paragraph in rows:
            width, subject = len(text) * percent_per_character, subjects.get(pk)
            opens = subject is not None and subject is not previous
            sentences[pk] = MarkedSentence(pk, text, paragraph, start, width, subject, opens)
            sentences[pk].pieces = self._marked(text)
            start, previous = start + width, subject
        full_heat = max([LEAST_FULL_HEAT, *(hotspot.heat for hotspot, _ in self.hotspots)])
        for hotspot, comments in self.hotspots:
            if sentence := sentences.get(hotspot.pk):
                sentence.heat_share = hotspot.heat / full_heat
                sentence.hotspot, sentence.representatives = hotspot, comments
        return list(sentences.values())

    @property
    def title_pieces(self) -> list[Piece]:
        return self._marked(self.article.title)

    def _marked(self, text: str) -> list[Piece]:
        return self.query.pieces(text) if self.query and self.query.count_in(text) else []

    @property
    def paragraphs(self) -> list[list[MarkedSentence]]:
        return [list(run) for _, run in groupby(self.sentences, lambda each: each.paragraph)]

    @cached_property
    def hot_sentences(self) -> list[MarkedSentence]:
        """In reading order."""
        return [sentence for sentence in self.sentences if sentence.hotspot]

    @property
    def standing_out(self) -> list[MarkedSentence]:
        """The hottest first."""
        by_pk = {sentence.pk: sentence for sentence in self.hot_sentences}
        return [by_pk[hotspot.pk] for hotspot, _ in self.hotspots if hotspot.stands_out]
