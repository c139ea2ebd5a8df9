"""Training sets: threads with known answers, and augmented copies of them."""

import json
import lzma
import random
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from models_core.alignment.thread import Comment, Label, Thread
from models_core.text.tokens import sentence_spans

LABELS = get_args(Label)

_MOST_OF_FEW = 8
_SHORTENED_SHARE = 0.25


class Answer(NamedTuple):
    kind: str
    """A label; "quoted" if a quotation was cut out; "stray" or "spam" if planted; "on-topic" if no
    more is known; or "unknown"."""
    sentences: frozenset[int] = frozenset()
    """Those that it answers."""
    near: frozenset[int] | None = None
    """Those that it belongs beside. None if that is not known."""


@dataclass(frozen=True)
class AnnotatedThread:
    thread: Thread
    answers: list[Answer]
    article: dict[str, Any]
    """The row that the thread was read from."""
    is_cut_down: bool = False

    @property
    def is_labelled(self) -> bool:
        return any(answer.kind in LABELS for answer in self.answers)


def read_training_set(folder: Path, leave_out: Container[str] = ()) -> list[AnnotatedThread]:
    """From the folder's articles.jsonl.xz and answers.jsonl.xz."""
    articles, answers = (_rows(folder / f"{name}.jsonl.xz") for name in ("articles", "answers"))
    pairs = zip(articles, answers, strict=True)
    return [annotated_thread(*pair) for pair in pairs if pair[0]["id"] not in leave_out]


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def annotated_thread(article: dict[str, Any], key: dict[str, Any]) -> AnnotatedThread:
    language = article.get("language") or "en"
    spans = sentence_spans(article["text"], language)
    places = {comment["id"]: place for place, comment in enumerate(article["comments"])}
    comments = [
        Comment(comment["text"], places.get(comment.get("parent")), bool(comment.get("parent")))
        for comment in article["comments"]
    ]
    texts = [article["text"][start:end] for start, end in spans]
    thread = Thread(article.get("title") or "", texts, comments, language)
    middles = [(start + end) // 2 for start, end in spans]

    def ours(numbers: list[int]) -> frozenset[int]:
        """The answers split sentences their own way: ours count where their middles fall."""
        theirs = [range(*key["sentences"][number]) for number in numbers]
        return frozenset(n for n, at in enumerate(middles) if any(at in span for span in theirs))

    def answer(comment: str) -> Answer:
        if label := key["labels"].get(comment):
            near = ours(label["near"]) if "near" in label else None
            return Answer(label["label"], ours(label["sentences"]), near)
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
    """The thread with only a few comments and, for some threads, under its first sentence alone.

    Little evidence that a comment is on topic must not be taken for evidence that it is not.
    """
    thread, answers = annotated.thread, annotated.answers
    draw = random.Random(thread.sentences[0])
    at_top = [number for number, comment in enumerate(thread.comments) if not comment.is_reply]
    copies = []
    if few := draw.sample(at_top, min(draw.randint(1, _MOST_OF_FEW), len(at_top))):
        cut = replace(thread, comments=[thread.comments[number] for number in few])
        copies.append(AnnotatedThread(cut, [answers[n] for n in few], annotated.article, True))
    if draw.random() < _SHORTENED_SHARE:
        cut = replace(thread, sentences=thread.sentences[:1])
        kinds = [Answer("irrelevant" if a.kind == "irrelevant" else "on-topic") for a in answers]
        copies.append(AnnotatedThread(cut, kinds, annotated.article, True))
    return copies
