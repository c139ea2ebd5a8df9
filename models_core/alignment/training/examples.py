"""Threads with known answers, read from a folder of articles.jsonl.xz and answers.jsonl.xz."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args

from models_core.alignment.thread import Comment, Label, Thread
from models_core.text.tokens import Span, sentence_spans

LABELS = get_args(Label)


class Answer(NamedTuple):
    kind: str
    """A label; "quoted" if a quotation was cut out; "stray" or "spam" if planted; or "unknown"."""
    sentences: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Example:
    thread: Thread
    answers: list[Answer]
    article: dict[str, Any]
    """The row that the thread was read from."""
    hardship: str | None = None
    """Set on a copy that was made to give less to go on."""

    @property
    def is_labelled(self) -> bool:
        return any(answer.kind in LABELS for answer in self.answers)


def read_examples(folder: Path) -> list[Example]:
    articles, answers = (_rows(folder / f"{name}.jsonl.xz") for name in ("articles", "answers"))
    return [_example(*pair) for pair in zip(articles, answers, strict=True)]


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _example(article: dict[str, Any], key: dict[str, Any]) -> Example:
    spans = sentence_spans(article["text"])
    places = {comment["id"]: place for place, comment in enumerate(article["comments"])}
    thread = Thread(
        article["title"],
        [article["text"][start:end] for start, end in spans],
        [
            Comment(comment["text"], places.get(comment["parent"]), comment["parent"] is not None)
            for comment in article["comments"]
        ],
    )

    def ours(numbers: list[int]) -> frozenset[int]:
        return _sentences_within([key["sentences"][number] for number in numbers], spans)

    def answer(comment: str) -> Answer:
        if label := key["labels"].get(comment):
            return Answer(label["label"], ours(label["sentences"]))
        if quoted := key["quoted"].get(comment):
            return Answer("quoted", ours(quoted))
        return Answer(key["planted"].get(comment, "unknown"))

    return Example(thread, [answer(comment["id"]) for comment in article["comments"]], article)


def _sentences_within(wanted: list[list[int]], spans: list[Span]) -> frozenset[int]:
    """The answers split sentences their own way: ours count where their middles fall."""
    return frozenset(
        number
        for number, (start, end) in enumerate(spans)
        if any(first <= (start + end) // 2 < last for first, last in wanted)
    )
