"""Analyses threads: a verdict on each comment, and the subjects of each article."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from models_core import usable_cores
from models_core.alignment.background import Background
from models_core.alignment.classifier import COEFFICIENTS, load_classifier
from models_core.alignment.encodings import Encoding, Encodings, pack_vectors, unpack_vectors
from models_core.alignment.features.context import NO_PARENT, choose_peers, reply_tree
from models_core.alignment.features.extract import Mapper, ThreadFeatures, extract_features
from models_core.alignment.subjects import find_subjects
from models_core.alignment.thread import Thread, ThreadAnalysis, Verdict, check_method
from models_core.alignment.tokenized import Tokenized
from models_core.alignment.verdicts import predict_verdicts
from models_core.brief.discussion import Discussion, Post
from models_core.brief.model import load_model
from models_core.text.tokens import sentence_spans

if TYPE_CHECKING:
    from models_core.encoder import Encoder

_NO_ARTICLE = Verdict("general", 0.5, "the article has no text to compare it with", None, ())
_FINGERPRINT_TEXT = "The council voted on Tuesday to close the old bridge."
_FINGERPRINT_DIMENSIONS = 32
_SAME_COSINE = 0.95
_PAUSE_EVERY_SECONDS = 0.2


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
        """One analysis a thread, in order. None depends on the other threads."""
        return (future.result() for future in self.futures(threads))

    def futures(
        self, threads: Iterable[Thread], pause: Callable[[], None] = lambda: None
    ) -> Iterator[Future[ThreadAnalysis]]:
        """Like `link`, for a caller who goes on after a thread has failed. Each future is done.

        `pause` is called on the caller's thread between analyses and several times a second. The
        work rests until it returns.
        """
        # Each coordinator takes one thread and hands its comments to the workers in blocks, so
        # that even a single long thread uses every core.
        in_flight = 1 + self.workers // 2
        gate = threading.Lock()

        def mapper(work: Callable[[Any], Any], blocks: Iterable[Any]) -> Iterable[Any]:
            def in_turn(block: Any) -> Any:
                with gate:
                    pass
                return work(block)

            return workers.map(in_turn, blocks)

        def done(future: Future[ThreadAnalysis]) -> Future[ThreadAnalysis]:
            while True:
                with gate:
                    pause()
                if wait([future], _PAUSE_EVERY_SECONDS).done:
                    return future

        with (
            threadpool_limits(1, "blas"),
            ThreadPoolExecutor(self.workers) as workers,
            ThreadPoolExecutor(in_flight) as coordinators,
        ):
            pending: deque[Future[ThreadAnalysis]] = deque()
            try:
                for thread in threads:
                    pending.append(coordinators.submit(self._analyze, thread, mapper))
                    if len(pending) > in_flight:
                        yield done(pending.popleft())
                while pending:
                    yield done(pending.popleft())
            finally:
                # Ctrl-C must not wait for the rest of a long thread.
                workers.shutdown(cancel_futures=True)

    def _analyze(self, thread: Thread, mapper: Mapper) -> ThreadAnalysis:
        language = thread.language
        encoder = self.encoder if self.encoder and self.encoder.reads(language) else None
        background = self._background(language)
        weights = "multilingual" if encoder and encoder.multilingual else "encoder"
        model = self._model(background, encoder, weights)
        if not thread.sentences or not thread.comments:
            sentences = [Tokenized.of(sentence, language) for sentence in thread.sentences]
            subjects = find_subjects(sentences, [], language)
            return ThreadAnalysis([_NO_ARTICLE] * len(thread.comments), subjects, model)

        used_encoder = encoder if model == "encoder" else None
        classifier = load_classifier(weights if used_encoder else model, self.coefficients)
        features = extract_features(thread, background, classifier.shortlist, used_encoder, mapper)
        verdicts = predict_verdicts(classifier, features, language)
        vectors, encodings = features.vectors and features.vectors.comments, features.encodings
        if encoder and not used_encoder and self.method == "default":
            vectors, encodings = _pooled_only(thread, encoder)
        is_whole = thread.quoted is None
        subjects = find_subjects(features.sentences, verdicts, language) if is_whole else []
        brief = load_model(weights)
        if not (used_encoder and _is_fitted_on(brief.encoder_fingerprint, used_encoder)):
            brief, features = load_model("words"), replace(features, vectors=None)
        points, highlights = brief.brief(discussion_of(thread, features, verdicts), thread.quoted)
        return ThreadAnalysis(verdicts, subjects, model, vectors, points, highlights, encodings)

    def _background(self, language: str) -> Background:
        if self.background.language != language:
            return Background(language)
        if self.method == "default" and self.background.topic_arrays:
            return replace(self.background, topic_arrays={})
        return self.background

    def _model(self, background: Background, encoder: "Encoder | None", weights: str) -> str:
        if self.method != "default":
            return self.method if background.topic_arrays else "words"
        if encoder is None:
            return "words"
        # Another encoder's cosines are on another scale, and would hide good comments.
        fitted = load_classifier(weights, self.coefficients).encoder_fingerprint
        return "encoder" if _is_fitted_on(np.array(fitted), encoder) else "words"


def _pooled_only(thread: Thread, encoder: "Encoder") -> tuple[np.ndarray, Encodings]:
    """An encoder that the classifier was not fitted on still gives vectors for themes."""
    known = thread.encodings or Encodings(b"", (), [None] * len(thread.comments))
    pairs = list(zip(thread.comments, known.comments, strict=True))
    new = iter(encoder.encode([comment.text for comment, stored in pairs if not stored]))
    found = [stored or Encoding(pack_vectors(next(new)), b"") for _, stored in pairs]
    vectors = unpack_vectors(b"".join(each.vector for each in found), len(found))
    return vectors, known._replace(comments=found)


def excerpt(
    thread: Thread, changed: Collection[int], also: Iterable[int]
) -> tuple[set[int], list[int]]:
    """The comments whose verdicts hang on the `changed` ones, and all that it takes to give them.

    The first are whole branches, since a comment folds with its replies. The second add the
    thread's peers and `also`, each with its ancestors. Linked in this order, the first get the
    verdicts that they would get in the whole thread.
    """

    def read(text: str) -> Tokenized:
        return Tokenized.of(text, thread.language)

    replies = reply_tree(thread.comments)
    parents, roots = replies.parents.tolist(), list(range(len(thread.comments)))
    for at in np.argsort(replies.depths, kind="stable").tolist():
        roots[at] = at if parents[at] == NO_PARENT else roots[parents[at]]
    touched = {roots[at] for at in changed}
    branches = {at for at, root in enumerate(roots) if root in touched}
    article = list(map(read, [thread.title, *thread.sentences]))
    peers = choose_peers(replies.depths, lambda at: read(thread.comments[at].text), article)
    needed = set(branches)
    for at in [*peers, *also]:
        while at != NO_PARENT and at not in needed:
            needed.add(at)
            at = parents[at]
    return branches, sorted(needed)


def discussion_of(
    thread: Thread, features: ThreadFeatures, verdicts: Sequence[Verdict]
) -> Discussion:
    """What the brief is made from."""
    posts = []
    for number, (comment, verdict) in enumerate(zip(thread.comments, verdicts, strict=True)):
        read = features.comments[number]
        if features.vectors:
            spans, vectors = features.passages[number]
        else:
            spans = sentence_spans(read.text, thread.language)
            vectors = np.empty((len(spans), 0), np.float32)
        is_reply = comment.is_reply or comment.parent is not None
        about = comment.author or number, is_reply, verdict.label == "irrelevant", verdict.near
        posts.append(Post(read.text, read.terms, spans, vectors, *about))
    if features.vectors:
        article, comments = features.vectors.sentences, features.vectors.comments
    else:
        article, comments = (np.empty((len(of), 0), np.float32) for of in (thread.sentences, posts))
    text = " ".join([thread.title, *thread.sentences])
    return Discussion(thread.language, text, article, posts, comments)


def _is_fitted_on(fitted: np.ndarray, encoder: "Encoder") -> bool:
    given = np.array(encoder_fingerprint(encoder))
    return fitted @ given > _SAME_COSINE * np.linalg.norm(fitted) * np.linalg.norm(given)


@lru_cache(maxsize=4)
def encoder_fingerprint(encoder: "Encoder") -> list[float]:
    """Tells one encoder from another, whatever its name, folder or precision."""
    return encoder.encode_one(_FINGERPRINT_TEXT).pooled[:_FINGERPRINT_DIMENSIONS].tolist()
