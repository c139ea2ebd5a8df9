"""Reads threads: a verdict on each comment, and the subjects of each article."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from models_core.alignment.background import Background
from models_core.alignment.evidence.gather import Gatherer, Mapper
from models_core.alignment.evidence.passage import Passage
from models_core.alignment.subjects import find_subjects
from models_core.alignment.thread import Link, Thread, ThreadReading, Verdict, check_method
from models_core.cores import usable_cores

if TYPE_CHECKING:
    from models_core.encoder import Encoder

_NO_ARTICLE = Verdict("general", 0.5, "the article has no text to compare it with", None, ())


class Linker:
    def __init__(
        self,
        background: Background,
        encoder: "Encoder | None" = None,
        method: str = "default",
        workers: int | None = None,
    ) -> None:
        self.background = background
        self.encoder = encoder
        self.method = check_method(method)
        self.workers = workers or usable_cores()

    def link(self, threads: Iterable[Thread]) -> Iterator[ThreadReading]:
        """One reading a thread, in order. No reading depends on the other threads."""
        # Readers mostly wait for the workers, who share out even a single long thread.
        with (
            threadpool_limits(1, "blas"),
            ThreadPoolExecutor(self.workers) as workers,
            ThreadPoolExecutor(2) as readers,
        ):
            pending: deque[Future[ThreadReading]] = deque()
            for thread in threads:
                pending.append(readers.submit(self._read, thread, workers.map))
                if len(pending) > 2:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _read(self, thread: Thread, mapper: Mapper) -> ThreadReading:
        encoder = self.encoder
        if self.method != "default" or (encoder and encoder.language != thread.language):
            encoder = None
        model = self.method if self.method != "default" else "encoder" if encoder else "words"
        if not thread.sentences or not thread.comments:
            sentences = [Passage.of(sentence, thread.language) for sentence in thread.sentences]
            subjects = find_subjects(sentences, [], thread.language)
            return ThreadReading([_NO_ARTICLE] * len(thread.comments), subjects, model)
        gatherer = Gatherer(thread, encoder, None, mapper)
        evidence = gatherer.gather()
        verdicts = []
        for row, best in enumerate(evidence.candidates[:, 0].tolist()):
            lead = float(evidence.by_candidate["affinity"][row, 0])
            if lead > (3.5 if encoder else 2):
                link = Link(best, min(lead / 6, 1))
                verdicts.append(Verdict("specific", 0.9, "shares its words", best, (link,)))
            elif evidence.overall["words_in_article"][row] == 0:
                verdicts.append(Verdict("irrelevant", 0.1, "shares no word", best, ()))
            else:
                verdicts.append(Verdict("general", 0.7, "about the article", best, ()))
        subjects = find_subjects(gatherer.sentences, verdicts, thread.language)
        return ThreadReading(verdicts, subjects, model, evidence.vectors)
