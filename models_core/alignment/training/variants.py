"""Altered copies of example threads, which teach what the threads as they came cannot."""

import random
from dataclasses import replace

from models_core.alignment.thread import Comment
from models_core.alignment.training.examples import Example
from models_core.text.tokens import sentences

_LONE_COMMENTS = 8


def to_learn_from(example: Example) -> list[Example]:
    if example.is_labelled:
        return [example, *with_hardships(example)]
    return [with_planted_replies(example)]


def with_planted_replies(example: Example) -> Example:
    """Moves planted comments under real ones, as often as real comments are replies.

    They are all planted at the top level, and a model must not learn that from them.
    """
    draw = random.Random(example.thread.title)
    planted = [answer.kind in ("stray", "spam") for answer in example.answers]
    real = [number for number, is_planted in enumerate(planted) if not is_planted]
    comments = list(example.thread.comments)
    # Parents are drawn as real replies chose theirs, so that depth gives nothing away either.
    parents = [comments[number].parent for number in real if comments[number].is_reply]
    for number, is_planted in enumerate(planted):
        if is_planted and draw.random() * len(real) < len(parents):
            comments[number] = Comment(comments[number].text, draw.choice(parents), True)
    return replace(example, thread=replace(example.thread, comments=comments))


def with_hardships(example: Example) -> list[Example]:
    """The thread under one sentence, with comments of one sentence, and a comment at a time."""
    thread = example.thread
    cut = [c._replace(text=next(iter(sentences(c.text)), "")) for c in thread.comments]
    copies = [
        replace(example, thread=changed, hardship=hardship)
        for hardship, changed in [
            ("short_article", replace(thread, sentences=thread.sentences[:1])),
            ("short_comments", replace(thread, comments=cut)),
        ]
    ]
    pairs = zip(thread.comments, example.answers, strict=True)
    at_top = [(comment, answer) for comment, answer in pairs if not comment.is_reply]
    for comment, answer in at_top[:_LONE_COMMENTS]:
        alone = replace(thread, comments=[comment])
        copies.append(replace(example, thread=alone, answers=[answer], hardship="few_comments"))
    return copies
