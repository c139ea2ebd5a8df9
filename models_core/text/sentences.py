"""Sentences, as offsets into the text."""

import re
from typing import NamedTuple

import sentencex

_LINE = re.compile(r"[^\n]+")


class Span(NamedTuple):
    start: int
    end: int


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """Every sentence's offsets, in order, without the space around it.

    A line break always ends a sentence, because headings and list items have no full stop.
    """
    spans = []
    for line in _LINE.finditer(text):
        for found in sentencex.get_sentence_boundaries(language, line.group()):
            start, end = line.start() + found["start_index"], line.start() + found["end_index"]
            raw = text[start:end]
            if sentence := raw.strip():
                start += raw.index(sentence)
                spans.append(Span(start, start + len(sentence)))
    return spans


def sentences(text: str, language: str = "en") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]
