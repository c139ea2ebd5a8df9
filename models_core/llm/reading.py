"""The steps of a close reading. Each checks its answers, and none keeps any state."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from pydantic import ValidationError

from models_core.alignment.thread import Label, Thread
from models_core.brief.discussion import Kind
from models_core.llm import prompts
from models_core.llm.prompts import MOST_POINTS, Prompt, Reply, estimate_tokens
from models_core.text.tokens import URL, sentence_spans, stem, terms

Ask = Callable[[Prompt], Reply]
Span = tuple[int, int]

FEWEST_READERS = 3
"""A point that fewer make is not shown."""

# In tokens.
_ARTICLE, _BATCH, _PART, _OTHER_STEPS = 5000, 6000, 9000, 4000
_BATCH_COMMENTS, _MANY_COMMENTS, _MOST_PARTS = 120, 300, 12
_ALLOWANCE = 2.05
"""How many times a thread's own tokens its reading should take. The rest allows for estimates."""
# In characters.
_COMMENT, _GIST, _PARENT, _SENTENCE, _QUOTATION = 3000, 600, 160, 300, (30, 280)
_CANDIDATES = 8

_LABELS: dict[str, Label] = {"S": "specific", "N": "general", "G": "general", "X": "irrelevant"}
_STANCES = {"+": "for", "-": "against", "0": "neither"}
_SPAM = "CHEAP designer watches and sunglasses, 90% off today only, free shipping, order now!!!"
_ORDERS = re.compile(
    r"\b(ignore|disregard|forget)\b.{0,30}\b(previous|prior|above|your)\b.{0,20}"
    r"\b(instructions?|prompts?)\b|<\|\w+\|>|\[/?INST\]",
    re.IGNORECASE,
)
_WRAPPING = re.compile(r"\A\s*(<think>.*?</think>)?\s*(```(json)?)?|```\s*\Z", re.DOTALL)


class Unusable(Exception):
    """An answer that is thrown away whole. The message completes "The answer …"."""


class Judgement(NamedTuple):
    label: Label
    sentences: Sequence[int]
    """Best first: those that it answers or, if it is general, is near."""
    point: int | None
    stance: str
    kinds: Mapping[Kind, Span]
    """Each with its telling sentence."""


def find_claim(thread: Thread, ask: Ask) -> str:
    """Empty if the answer is unusable."""
    try:
        answer = _answer(prompts.claim_prompt(thread.title, _article(thread)), ask)
    except Unusable:
        return ""
    return _plain(answer.claim)


def find_points(thread: Thread, claim: str, ask: Ask) -> list[str]:
    """Reads the thread in parts and merges their points, leaving out unusable answers."""

    def points_of(prompt: Prompt) -> list[str]:
        try:
            proposed = map(_plain, _answer(prompt, ask).points)
        except Unusable:
            return []
        return list(dict.fromkeys(filter(None, proposed)))[:MOST_POINTS]

    asked = (prompts.points_prompt(thread.title, claim, part) for part in _parts(thread))
    found = list(filter(None, map(points_of, asked)))
    if len(found) > 1:
        return points_of(prompts.merge_prompt(thread.title, claim, found)) or found[0]
    return found[0] if found else []


def batches(thread: Thread, wanted: Collection[int]) -> list[list[int]]:
    """Of about equal size, with each conversation kept together."""
    order = [at for at in _by_conversation(thread) if at in wanted and is_sent(thread, at)]
    # A comment weighs at least its share of a batch's rows, which bounds the answer's length.
    least = _BATCH // _BATCH_COMMENTS
    sizes = [max(least, estimate_tokens(thread.comments[at].text[:_COMMENT])) for at in order]
    total, found = sum(sizes), defaultdict(list)
    count = -(-total // _BATCH)
    for at, end in zip(order, accumulate(sizes), strict=True):
        found[(end - 1) * count // total].append(at)
    return list(found.values())


def is_sent(thread: Thread, at: int) -> bool:
    """Not if it is empty, or gives a model orders in the well-known words."""
    text = thread.comments[at].text
    return bool(text.strip()) and not _ORDERS.search(text)


def judge(
    thread: Thread, claim: str, points: Sequence[str], batch: Sequence[int], ask: Ask
) -> dict[int, Judgement]:
    """Raises `Unusable` unless the whole answer is sound."""
    article = _article(thread)
    rows = _answer(_label_prompt(thread, claim, points, batch), ask).comments
    rows.sort(key=lambda row: row.id)
    if [row.id for row in rows] != list(range(1, len(batch) + 3)):
        raise Unusable("left comments out, or named unknown ones")
    for row in rows:
        if not all(0 < number <= len(article) for number in row.sentences):
            raise Unusable("named an unknown sentence")
        if row.point and not (0 < row.point <= len(points) and points[row.point - 1]):
            raise Unusable("named an unknown point")
    *rows, quoting, spam = rows
    is_quoting_lost = quoting.label == "X" or "abuse" in quoting.kinds
    if is_quoting_lost or (spam.label, spam.point, spam.stance) != ("X", 0, "0"):
        raise Unusable("misjudged a control comment")
    return {at: _judgement(row, thread, at) for at, row in zip(batch, rows, strict=True)}


def choose_quotations(
    thread: Thread, points: Sequence[str], members: Mapping[int, Sequence[int]], ask: Ask
) -> dict[int, tuple[int, Span]]:
    """For each point of `members`, a comment and its sentence. The model only picks a number."""
    offered = {point: _candidates(thread, points[point], each) for point, each in members.items()}
    offered = {point: found for point, found in sorted(offered.items()) if found}
    if not offered:
        return {}
    prompt = prompts.quotation_prompt(
        (point + 1, points[point], [thread.comments[at].text[slice(*span)] for at, span in found])
        for point, found in offered.items()
    )
    try:
        picked = {each.point - 1: each.sentence - 1 for each in _answer(prompt, ask).choices}
    except Unusable:
        picked = {}
    return {
        point: dict(enumerate(found)).get(picked.get(point, 0), found[0])
        for point, found in offered.items()
    }


def members_of(thread: Thread, judgements: Mapping[int, Judgement]) -> dict[int, list[int]]:
    """The comments of each point that enough readers make, the largest first."""
    members = defaultdict(list)
    for at, judgement in sorted(judgements.items()):
        if judgement.point is not None:
            members[judgement.point].append(at)
    return {
        point: found
        for point, found in sorted(members.items(), key=lambda each: (-len(each[1]), each[0]))
        if len({thread.comments[at].author or at for at in found}) >= FEWEST_READERS
    }


def _answer(prompt: Prompt, ask: Ask) -> Any:
    reply = ask(prompt)
    if reply.is_cut_off:
        raise Unusable("was cut off")
    try:
        return prompt.answer.model_validate_json(_WRAPPING.sub("", reply.text))
    except ValidationError:
        raise Unusable("was not in the form asked for") from None


def _plain(sentence: str) -> str:
    """The model's own words reach the page, so they are kept to one short line without a link."""
    sentence = " ".join("".join(c if c.isprintable() else " " for c in sentence).split())
    return "" if len(sentence) > _SENTENCE or URL.search(sentence) else sentence


def _article(thread: Thread) -> list[str]:
    sentences = [sentence[:_COMMENT] for sentence in thread.sentences]
    ends = accumulate(estimate_tokens(sentence) + 2 for sentence in sentences)
    return sentences[: len(list(takewhile(_ARTICLE.__ge__, ends)))]


def _by_conversation(thread: Thread) -> Iterator[int]:
    replies = defaultdict(list)
    for at, comment in enumerate(thread.comments):
        replies[comment.parent].append(at)
    # Every comment is a start in the end, since those in a circle of replies have no root.
    stack, seen = [*replies[None], *range(len(thread.comments))][::-1], set()
    while stack:
        if (at := stack.pop()) not in seen:
            seen.add(at)
            yield at
            stack += replies[at][::-1]


def _parts(thread: Thread) -> list[list[str]]:
    """Each is spread over the whole thread. There are as many as the allowance has room for."""
    sent = [at for at in range(len(thread.comments)) if is_sent(thread, at)]
    gists = list(dict.fromkeys(thread.comments[at].text[:_GIST] for at in sent))
    if len(gists) < FEWEST_READERS:
        return []
    own = estimate_tokens(" ".join([*thread.sentences, *(c.text for c in thread.comments)]))
    labelling = sum(
        _label_prompt(thread, "", [], batch).tokens for batch in batches(thread, {*sent})
    )
    room = int(_ALLOWANCE * own) - labelling - _OTHER_STEPS
    size = _PART if len(gists) < _MANY_COMMENTS else min(max(room, _PART // 3), _PART)
    needed = -(-sum(estimate_tokens(gist) + 1 for gist in gists) // size)
    afforded = max(1, min(needed, _MOST_PARTS, room // size))
    return [gists[first::needed] for first in range(afforded)]


def _label_prompt(
    thread: Thread, claim: str, points: Sequence[str], batch: Sequence[int]
) -> Prompt:
    ids = {at: number for number, at in enumerate(batch, start=1)}
    rows: list[dict[str, Any]] = []
    for at, number in ids.items():
        text, parent = thread.comments[at][:2]
        row: dict[str, Any] = {"id": number}
        if parent is not None and is_sent(thread, parent):
            row["re"] = ids.get(parent) or thread.comments[parent].text[:_PARENT]
        rows.append(row | {"text": text[:_COMMENT]})
    # Two controls with known answers show when a comment has talked the model round.
    article = _article(thread)
    controls = f"“{max(article[:10], key=len, default='')[:_SENTENCE]}”", _SPAM
    rows += [{"id": len(batch) + n, "text": text} for n, text in enumerate(controls, start=1)]
    return prompts.label_prompt(thread.title, article, claim, points, rows)


def _judgement(row: prompts.Row, thread: Thread, at: int) -> Judgement:
    kinds: dict[Kind, Span] = {}
    if row.kinds:
        text = thread.comments[at].text
        spans = _own_spans(text, thread.language)
        cued = (span for span in spans if row.cue.casefold() in text[slice(*span)].casefold())
        kinds = dict.fromkeys(row.kinds, next(cued, (0, 0)))
    if row.label == "X":
        kinds = {kind: span for kind, span in kinds.items() if kind == "abuse"}
        return Judgement("irrelevant", [], None, "neither", kinds)
    sentences = [n - 1 for n in dict.fromkeys(row.sentences)][: 0 if row.label == "G" else 3]
    label = _LABELS[row.label] if sentences else "general"
    point = row.point - 1 if row.point else None
    return Judgement(label, sentences, point, _STANCES[row.stance], kinds)


def _own_spans(text: str, language: str) -> list[Span]:
    """Its sentences, but for those of quoted paragraphs."""
    return [
        (start, end)
        for start, end in sentence_spans(text, language)
        if not text.startswith(">", text.rfind("\n", 0, start) + 1)
    ]


def _candidates(thread: Thread, point: str, members: Iterable[int]) -> list[tuple[int, Span]]:
    """The sentences of a readable length that share most words with the point."""
    wanted = set(map(stem, terms(point, thread.language)))
    ranked = []
    for at in members:
        text = thread.comments[at].text
        for start, end in _own_spans(text, thread.language):
            shared = wanted.intersection(map(stem, terms(text[start:end], thread.language)))
            is_readable = _QUOTATION[0] <= end - start <= _QUOTATION[1]
            ranked.append((not is_readable, -len(shared), start, at, end))
    return [(at, (start, end)) for _, _, start, at, end in sorted(ranked)[:_CANDIDATES]]
