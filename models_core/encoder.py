"""A small pretrained sentence encoder, run with ONNX Runtime."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from models_core import usable_cores
from models_core.text.tfidf import unit_rows
from models_core.text.tokens import Span, sentence_spans

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The linker's coefficients and all stored vectors are of these very weights.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * MAX_TOKENS
_WEIGHTS = "onnx/model_quantized.onnx"

Loaded = TypeVar("Loaded")


class EncoderUnavailable(Exception):
    """The model is neither whole on this machine nor to be downloaded."""


class Encoded(NamedTuple):
    pooled: np.ndarray  # float32 (dimensions,), unit length
    token_ids: np.ndarray  # int64 (tokens,), without the start and end marks
    token_vectors: np.ndarray  # float32 (tokens, dimensions), unit length


class Passages(NamedTuple):
    """A text's own sentences, as far as the encoder read."""

    spans: list[Span]
    vectors: np.ndarray  # float32 (spans, dimensions), unit length


class Encoder:
    """Encodes English text, reading the first MAX_TOKENS tokens of each.

    Texts go through the model one at a time. An int8 model scales its activations over the whole
    batch, so in a batch a text's vector would depend on its neighbours.
    """

    language = "en"

    def __init__(self, model: str = DEFAULT_MODEL, threads: int | None = None) -> None:
        """`model` is a Hugging Face name, or a folder laid out like the default model's."""
        self.name = model
        self.threads = threads or usable_cores()
        tokenizer = _load(model, "tokenizer.json", Tokenizer.from_file)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        self._session = _load(model, _WEIGHTS, _session)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.dimensions: int = self._session.get_outputs()[0].shape[-1]

    def encode_one(self, text: str) -> Encoded:
        """One text on the calling thread. Safe to call from several threads."""
        ids = np.array([self.tokenizer.encode(text[:_MAX_CHARACTERS]).ids], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return Encoded(unit_rows(states.mean(axis=0)), ids[0, 1:-1], unit_rows(states[1:-1]))

    def passages(self, text: str, encoded: Encoded) -> Passages:
        """Pools the token vectors of `encode_one(text)` by sentence, without another pass."""
        spans, sums, start = [], [], 0
        found = sentence_spans(text[:_MAX_CHARACTERS], self.language)
        for span in found:
            end = len(encoded.token_ids)
            if span is not found[-1]:
                # The compiled tokenizer gives no offsets, but no token crosses a sentence's end.
                count = len(self.tokenizer.encode(text[span.start : span.end]).ids) - 2
                end = min(start + count, end)
            if end > start:
                spans.append(span)
                sums.append(encoded.token_vectors[start:end].sum(axis=0))
            start = end
        return Passages(spans, unit_rows(np.array(sums, np.float32).reshape(-1, self.dimensions)))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """The pooled vectors, using every core: float32 (texts, dimensions)."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)

        def fill(first: int) -> None:
            for row in range(first, len(texts), self.threads):
                vectors[row] = self.encode_one(texts[row]).pooled

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(fill, range(self.threads)))
        return vectors


def _session(path: str) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # In case it was imported before models_core.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _load(model: str, name: str, read: Callable[[str], Loaded]) -> Loaded:
    """Reads one of the model's files, and downloads it if the cache has none or a damaged one.

    The readers' errors have no common class but Exception.
    """
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise EncoderUnavailable(f"The encoder folder {model} has no {name}.")
        path = str(Path(model, name))
    else:
        import huggingface_hub as hub

        revision = DEFAULT_REVISION if model == DEFAULT_MODEL else None
        try:
            # Asking the cache first keeps a machine that has the model off the network.
            cached = hub.try_to_load_from_cache(model, name, revision=revision)
            if is_cached := isinstance(cached, str):
                with suppress(Exception):
                    return read(str(cached))
            # Without a network this fails at once, where the download retries for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(model, name, revision=revision), timeout=10)
            path = hub.hf_hub_download(model, name, revision=revision, force_download=is_cached)
        except Exception as error:  # The hub client passes on its HTTP library's errors unwrapped.
            raise EncoderUnavailable(f"The encoder {model} could not be downloaded.") from error
    try:
        return read(path)
    except Exception as error:
        raise EncoderUnavailable(f"The encoder's file {path} is damaged.") from error
