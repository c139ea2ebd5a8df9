"""Reads threads: a verdict on each comment, and the subjects of each article."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from models_core import usable_cores
from models_core.alignment.background import Background
from models_core.alignment.evidence.gather import Gatherer, Mapper
from models_core.alignment.evidence.passage import Passage
from models_core.alignment.judge import COEFFICIENTS, load_judge
from models_core.alignment.reasons import NO_ARTICLE
from models_core.alignment.subjects import find_subjects
from models_core.alignment.thread import Thread, ThreadAnalysis, Verdict, check_method
from models_core.alignment.verdicts import give_verdicts

if TYPE_CHECKING:
    from models_core.encoder import Encoder

_NO_ARTICLE = Verdict("general", 0.5, NO_ARTICLE, None, ())
_SAMPLE_TEXT = "The council voted on Tuesday to close the old bridge."
_SAMPLE_DIMENSIONS = 32
_SAME_ENCODER = 0.95


class Linker:
    def __init__(
        self,
        background: Background,
        encoder: "Encoder | None" = None,
        method: str = "default",
        workers: int | None = None,
        coefficients: Path = COEFFICIENTS,
    ) -> None:
        self.background = background
        self.encoder = encoder
        self.method = check_method(method)
        self.workers = workers or usable_cores()
        self.coefficients = coefficients

    def link(self, threads: Iterable[Thread]) -> Iterator[ThreadAnalysis]:
        """One reading a thread, in order. No reading depends on the other threads."""
        # Readers mostly wait for the workers, who share out even a single long thread.
        reader_count = 1 + self.workers // 2
        with (
            threadpool_limits(1, "blas"),
            ThreadPoolExecutor(self.workers) as workers,
            ThreadPoolExecutor(reader_count) as readers,
        ):
            pending: deque[Future[ThreadAnalysis]] = deque()
            try:
                for thread in threads:
                    pending.append(readers.submit(self._read, thread, workers.map))
                    if len(pending) > reader_count:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                # Ctrl-C must not wait for the rest of a long thread.
                workers.shutdown(cancel_futures=True)

    def _read(self, thread: Thread, mapper: Mapper) -> ThreadAnalysis:
        language = thread.language
        encoder = self.encoder if self.encoder and self.encoder.language == language else None
        background = self._background(language)
        model = self._model(background, encoder)
        if not thread.sentences or not thread.comments:
            sentences = [Passage.of(sentence, language) for sentence in thread.sentences]
            subjects = find_subjects(sentences, [], language)
            return ThreadAnalysis([_NO_ARTICLE] * len(thread.comments), subjects, model)

        judge = load_judge(model, self.coefficients)
        judging = encoder if model == "encoder" else None
        gatherer = Gatherer(thread, background, judge.shortlist, judging, mapper)
        evidence = gatherer.gather()
        verdicts = give_verdicts(judge, evidence, gatherer.comments, language)
        vectors = evidence.vectors.comments if evidence.vectors else None
        if encoder and not judging and self.method == "default":
            vectors = encoder.encode([comment.text for comment in thread.comments])
        subjects = find_subjects(gatherer.sentences, verdicts, language)
        return ThreadAnalysis(verdicts, subjects, model, vectors)

    def _background(self, language: str) -> Background:
        if self.background.language != language:
            return Background(language)
        if self.method == "default" and self.background.topic_arrays:
            return replace(self.background, topic_arrays={})
        return self.background

    def _model(self, background: Background, encoder: "Encoder | None") -> str:
        if self.method != "default":
            return self.method if background.topic_arrays else "words"
        if encoder is None:
            return "words"
        # Another encoder's cosines are on another scale, and would hide good comments.
        fitted = np.array(load_judge("encoder", self.coefficients).encoder_sample)
        given = np.array(encoder_sample(encoder))
        alike = fitted @ given > _SAME_ENCODER * np.linalg.norm(fitted) * np.linalg.norm(given)
        return "encoder" if alike else "words"


@lru_cache(maxsize=4)
def encoder_sample(encoder: "Encoder") -> list[float]:
    """Tells one encoder from another, whatever its name, folder or precision."""
    return encoder.encode_one(_SAMPLE_TEXT).pooled[:_SAMPLE_DIMENSIONS].tolist()
