"""Keeps an article's sentence rows in step with its text."""

from models_core.text.sentences import sentence_spans
from models_core.text.similarity import match_sentences
from topicsite.corpus.models import Article, Sentence
from topicsite.support.bulk import batched, insert_rows

_FIELDS = ["number", "paragraph", "text"]


def store_sentences(article: Article, *, is_new: bool) -> None:
    """A sentence that survives, or is slightly edited, keeps its row and so its links."""
    rows, paragraph, previous_end = [], 0, 0
    for number, (start, end) in enumerate(sentence_spans(article.text, article.language)):
        paragraph += "\n" in article.text[previous_end:start]
        previous_end = end
        rows.append((article.pk, number, paragraph, article.text[start:end]))

    stored = [] if is_new else list(article.sentences.all())
    earlier = match_sentences([each.text for each in stored], [row[-1] for row in rows])
    kept = {stored[at].pk: rows[number] for number, at in earlier.items()}
    for gone in batched(sentence.pk for sentence in stored if sentence.pk not in kept):
        Sentence.objects.filter(pk__in=gone).delete()
    changed = (
        Sentence(pk=pk, **dict(zip(_FIELDS, row[1:], strict=True))) for pk, row in kept.items()
    )
    Sentence.objects.bulk_update(changed, _FIELDS, batch_size=100)
    added = (row for number, row in enumerate(rows) if number not in earlier)
    insert_rows(Sentence, ["article", *_FIELDS], added)
