"""Writes a comment's verdict and links, with its editor's correction on top."""

import json
from collections.abc import Container, Iterable
from typing import NamedTuple

from topicsite.analysis.models.corrections import Correction
from topicsite.analysis.models.linking import Label, Link, Verdict
from topicsite.support.bulk import insert_rows

CORRECTED = "set by an editor"
SENTENCE_REMOVED = "an editor tied it to a sentence that has since been removed from the article"


class StoredVerdict(NamedTuple):
    """The linker's verdict, with sentences as primary keys. As JSON it is a plain list."""

    label: str
    relevance: float
    reason: str
    nearest: int | None
    subject: int | None
    links: list[tuple[int, float]]

    def among(self, sentences: Container[int]) -> "StoredVerdict":
        """Without the sentences that an edit has removed since."""
        links = [(sentence, score) for sentence, score in self.links if sentence in sentences]
        nearest = self.nearest if self.nearest in sentences else None
        if self.links and not links:
            reason = "answers a sentence that has since been edited"
            return self._replace(label="general", reason=reason, nearest=nearest, links=[])
        return self._replace(nearest=nearest, links=links)


class Entry(NamedTuple):
    """One comment's state. At least one of `verdict` and `correction` is there."""

    article_id: int
    comment_id: int
    verdict: StoredVerdict | None
    correction: Correction | None


def insert_verdicts(entries: Iterable[Entry]) -> None:
    verdicts, links = [], []
    for article_id, comment_id, own, correction in entries:
        shown = _corrected(own, correction) if correction else own
        assert shown is not None
        overruled = json.dumps(own) if correction and own else None
        verdicts.append((comment_id, article_id, *shown[:-1], bool(correction), overruled))
        links += [(comment_id, sentence, score) for sentence, score in shown.links]
    fields = ["comment", "article", *StoredVerdict._fields[:-1], "corrected", "overruled"]
    insert_rows(Verdict, fields, verdicts)
    insert_rows(Link, ["comment", "sentence", "score"], links)


def _corrected(own: StoredVerdict | None, correction: Correction) -> StoredVerdict:
    nearest, subject = (own.nearest, own.subject) if own else (None, None)
    if correction.label == Label.IRRELEVANT:
        return StoredVerdict("irrelevant", 0.0, CORRECTED, nearest, None, [])
    if (sentence := correction.sentence_id) is None:
        # If its sentence is gone, the editor still said that it is on topic.
        reason = SENTENCE_REMOVED if correction.label == Label.SPECIFIC else CORRECTED
        return StoredVerdict("general", 1.0, reason, nearest, subject, [])
    subjects = correction.article.analysis.subjects if own else []
    subject = next((at for at, each in enumerate(subjects) if sentence in each["sentences"]), None)
    return StoredVerdict("specific", 1.0, CORRECTED, sentence, subject, [(sentence, 1.0)])
