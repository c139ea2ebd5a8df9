"""Keeps an article's sentence rows in step with its text."""

from collections import defaultdict, deque

from models_core.text.sentences import sentence_spans
from topicsite.bulk import batched, insert_rows
from topicsite.corpus.models import Article, Sentence


def store_sentences(article: Article, *, is_new: bool) -> None:
    """A sentence whose wording survives keeps its row, and with it its links and corrections."""
    stored: defaultdict[str, deque[Sentence]] = defaultdict(deque)
    for sentence in () if is_new else article.sentences.all():
        stored[_wording(sentence.text)].append(sentence)

    added, kept = [], []
    paragraph = previous_end = 0
    for number, (start, end) in enumerate(sentence_spans(article.text, article.language)):
        paragraph += "\n" in article.text[previous_end:start]
        text, previous_end = article.text[start:end], end
        if stored and (same := stored[_wording(text)]):
            sentence = same.popleft()
            sentence.number, sentence.paragraph, sentence.text = number, paragraph, text
            kept.append(sentence)
        else:
            added.append((article.pk, number, paragraph, text))

    for gone in batched(sentence.pk for same in stored.values() for sentence in same):
        Sentence.objects.filter(pk__in=gone).delete()
    Sentence.objects.bulk_update(kept, ["number", "paragraph", "text"], batch_size=100)
    insert_rows(Sentence, ["article", "number", "paragraph", "text"], added)


def _wording(text: str) -> str:
    """A change of case, spacing or quotation marks leaves a sentence the same sentence."""
    return "".join(filter(str.isalnum, text.casefold()))
