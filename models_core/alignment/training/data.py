"""Training sets: threads with known answers, and augmented copies of them."""

import json
import lzma
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from models_core.alignment.thread import Comment, Label, Thread
from models_core.text.tokens import sentence_spans, sentences

LABELS = get_args(Label)

_LONE_COMMENTS = 8


class Answer(NamedTuple):
    kind: str
    """A label; "quoted" if a quotation was cut out; "stray" or "spam" if planted; or "unknown"."""
    sentences: frozenset[int] = frozenset()


@dataclass(frozen=True)
class AnnotatedThread:
    thread: Thread
    answers: list[Answer]
    article: dict[str, Any]
    """The row that the thread was read from."""
    augmentation: str | None = None
    """Set on a cut-down copy: the feature of `Context.scarcity` that it raises."""

    @property
    def is_labelled(self) -> bool:
        return any(answer.kind in LABELS for answer in self.answers)


def read_training_set(folder: Path) -> list[AnnotatedThread]:
    """From the folder's articles.jsonl.xz and answers.jsonl.xz."""
    articles, answers = (_rows(folder / f"{name}.jsonl.xz") for name in ("articles", "answers"))
    return [_annotated_thread(*pair) for pair in zip(articles, answers, strict=True)]


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _annotated_thread(article: dict[str, Any], key: dict[str, Any]) -> AnnotatedThread:
    spans = sentence_spans(article["text"])
    places = {comment["id"]: place for place, comment in enumerate(article["comments"])}
    comments = [
        Comment(comment["text"], places.get(comment["parent"]), comment["parent"] is not None)
        for comment in article["comments"]
    ]
    thread = Thread(article["title"], [article["text"][a:b] for a, b in spans], comments)
    middles = [(start + end) // 2 for start, end in spans]

    def ours(numbers: list[int]) -> frozenset[int]:
        """The answers split sentences their own way: ours count where their middles fall."""
        theirs = [range(*key["sentences"][number]) for number in numbers]
        return frozenset(n for n, at in enumerate(middles) if any(at in span for span in theirs))

    def answer(comment: str) -> Answer:
        if label := key["labels"].get(comment):
            return Answer(label["label"], ours(label["sentences"]))
        if quoted := key["quoted"].get(comment):
            return Answer("quoted", ours(quoted))
        return Answer(key["planted"].get(comment, "unknown"))

    answers = [answer(comment["id"]) for comment in article["comments"]]
    return AnnotatedThread(thread, answers, article)


def augment(annotated: AnnotatedThread) -> list[AnnotatedThread]:
    if annotated.is_labelled:
        return [annotated, *with_less_context(annotated)]
    return [with_planted_replies(annotated)]


def with_planted_replies(annotated: AnnotatedThread) -> AnnotatedThread:
    """Moves planted comments under real ones, as often as real comments are replies.

    They are all planted at the top level, and a model must not learn that from them.
    """
    draw = random.Random(annotated.thread.title)
    planted = [answer.kind in ("stray", "spam") for answer in annotated.answers]
    real = [number for number, is_planted in enumerate(planted) if not is_planted]
    comments = list(annotated.thread.comments)
    # Parents are drawn as real replies chose theirs, so that depth gives nothing away either.
    parents = [comments[number].parent for number in real if comments[number].is_reply]
    for number, is_planted in enumerate(planted):
        if is_planted and draw.random() * len(real) < len(parents):
            comments[number] = Comment(comments[number].text, draw.choice(parents), True)
    return replace(annotated, thread=replace(annotated.thread, comments=comments))


def with_less_context(annotated: AnnotatedThread) -> list[AnnotatedThread]:
    """The thread under one sentence, with comments of one sentence, and a comment at a time."""
    thread = annotated.thread
    cut = [c._replace(text=next(iter(sentences(c.text)), "")) for c in thread.comments]
    copies = [
        ("short_article", replace(thread, sentences=thread.sentences[:1]), annotated.answers),
        ("short_comments", replace(thread, comments=cut), annotated.answers),
    ]
    pairs = zip(thread.comments, annotated.answers, strict=True)
    at_top = [(comment, answer) for comment, answer in pairs if not comment.is_reply]
    for comment, answer in at_top[:_LONE_COMMENTS]:
        copies.append(("few_comments", replace(thread, comments=[comment]), [answer]))
    return [AnnotatedThread(copy, answers, annotated.article, how) for how, copy, answers in copies]
