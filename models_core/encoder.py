"""Small pretrained sentence encoders, run with ONNX Runtime."""

import io
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from models_core import usable_cores
from models_core.text.tfidf import unit_rows
from models_core.text.tokens import Span, sentence_spans

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The linker's coefficients and all stored vectors are of these very weights.
REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * MAX_TOKENS
_TOKENIZER, _GRAPH = "tokenizer.json", "onnx/model_quantized.onnx"
_CONFIG, _TENSORS = "config.json", "model.safetensors"
WORD_START = "▁"  # SentencePiece's mark

Loaded = TypeVar("Loaded")
Downloading = Callable[[int, int], None]
"""Called with the bytes that have arrived, and the file's size. It may raise to stop waiting."""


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
    """Encodes texts, reading the first MAX_TOKENS tokens of each.

    Texts go through the model one at a time. An int8 model scales its activations over the whole
    batch, so in a batch a text's vector would depend on its neighbours.
    """

    def __init__(
        self,
        model: str | None = None,
        threads: int | None = None,
        multilingual: bool = False,
        downloading: Downloading | None = None,
    ) -> None:
        """`model` is a Hugging Face name or a folder. It is for English, unless `multilingual`."""
        self.name = model or (MULTILINGUAL_MODEL if multilingual else DEFAULT_MODEL)
        self.multilingual = multilingual or self.name == MULTILINGUAL_MODEL
        self.threads = threads or usable_cores()
        is_built = _is_built_from_tensors(self.name, self.multilingual)
        load: Callable[..., Any] = partial(_load, self.name, downloading)
        self.tokenizer = load(_TOKENIZER, _tokenizer)
        self._embed: Callable[[np.ndarray], np.ndarray] | None = None
        if is_built:
            self._session, self._embed = load(_TENSORS, partial(_built, load(_CONFIG, _config)))
        else:
            self._session = load(_GRAPH, _session)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.dimensions: int = self._session.get_outputs()[0].shape[-1]

    def reads(self, language: str) -> bool:
        return self.multilingual or language == "en"

    def encode_one(self, text: str) -> Encoded:
        """One text on the calling thread. Safe to call from several threads."""
        ids = np.array([self.tokenizer.encode(text[:_MAX_CHARACTERS]).ids], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "embeddings": self._embed and self._embed(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return Encoded(unit_rows(states.mean(axis=0)), ids[0, 1:-1], unit_rows(states[1:-1]))

    def passages(self, text: str, encoded: Encoded, language: str = "en") -> Passages:
        """Pools the token vectors of `encode_one(text)` by sentence, without another pass."""
        spans, sums, start = [], [], 0
        found = sentence_spans(text[:_MAX_CHARACTERS], language)
        for span in found:
            end = len(encoded.token_ids)
            if span is not found[-1]:
                # The compiled tokenizer gives no offsets, but no token crosses a sentence's end.
                ids = self.tokenizer.encode(text[span.start : span.end]).ids[1:-1]
                # Where no space comes before a sentence, as in Chinese, the whole text has no mark.
                joined = bool(ids and text[: span.start][-1:].strip())
                marks = joined and self.tokenizer.id_to_token(ids[0]) == WORD_START
                end = min(start + len(ids) - marks, end)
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


def _is_built_from_tensors(model: str, multilingual: bool) -> bool:
    """Or has it a ready graph? A folder that is incomplete either way is refused."""
    if not Path(model).is_dir():
        if Path(model).is_absolute() or model.startswith((".", "~")):
            raise EncoderUnavailable(f"The encoder folder {model} does not exist.")
        return multilingual
    has = {name: Path(model, name).is_file() for name in (_TOKENIZER, _GRAPH, _CONFIG, _TENSORS)}
    lacks = [] if has[_TOKENIZER] else [_TOKENIZER]
    if not has[_GRAPH] and not has[_TENSORS]:
        lacks.append(f"weights ({_TENSORS} or {_GRAPH})")
    elif not has[_GRAPH] and not has[_CONFIG]:
        lacks.append(_CONFIG)
    if lacks:
        raise EncoderUnavailable(f"The encoder folder {model} has no {' and no '.join(lacks)}.")
    return not has[_GRAPH]


def _tokenizer(path: str) -> Any:
    tokenizer = Tokenizer.from_file(path)
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
    return tokenizer.compile()


def _config(path: str) -> dict[str, Any]:
    config = json.loads(Path(path).read_bytes())
    if (kind := config.get("model_type")) != "bert":
        raise EncoderUnavailable(
            f"{path} describes a {kind} model. Only BERT runs without {_GRAPH}."
        )
    return config


def _built(config: dict[str, Any], path: str) -> tuple[onnxruntime.InferenceSession, Callable]:
    from models_core import bert

    tensors = bert.read_tensors(path)
    try:
        return _session(bert.build_graph(tensors, config)), partial(bert.embed, tensors)
    except KeyError as error:
        raise EncoderUnavailable(f"{path} or its {_CONFIG} has no {error} in float32.") from error


def _session(graph: str | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # In case it was imported before models_core.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _load(
    model: str, downloading: Downloading | None, name: str, read: Callable[[str], Loaded]
) -> Loaded:
    """Reads one of the model's files, and downloads it if the cache has none or a damaged one.

    The readers' errors have no common class but Exception.
    """
    path = str(Path(model, name))
    if not Path(model).is_dir():
        import huggingface_hub as hub

        # Asking the cache first keeps a machine that has the model off the network.
        cached = None
        try:
            cached = hub.try_to_load_from_cache(model, name, revision=REVISIONS.get(model))
            if isinstance(cached, str):
                return read(cached)
        except EncoderUnavailable:
            raise  # The model is unsuitable, and another copy would be too.
        except Exception:
            pass
        path = _download(model, name, isinstance(cached, str), downloading)
    try:
        return read(path)
    except EncoderUnavailable:
        raise
    except Exception as error:
        raise EncoderUnavailable(f"The encoder's file {path} is damaged.") from error


def _download(model: str, name: str, again: bool, downloading: Downloading | None) -> str:
    """The hub's own progress bar shows, unless `downloading` takes its place."""
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils import tqdm

    bars = []

    class Unseen(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": False, "file": io.StringIO()})
            bars.append(self)

    def fetch() -> str:
        revision, bar = REVISIONS.get(model), Unseen if downloading else None
        try:
            # Without a network this fails at once, where the download retries for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(model, name, revision=revision), timeout=10)
            return hub.hf_hub_download(
                model, name, revision=revision, force_download=again, tqdm_class=bar
            )
        except RemoteEntryNotFoundError as error:
            raise EncoderUnavailable(f"The encoder {model} has no {name}.") from error
        except Exception as error:  # The hub client passes on its HTTP library's errors unwrapped.
            raise EncoderUnavailable(f"The encoder {model} could not be downloaded.") from error

    # The client reports from threads of its own, and would swallow what `downloading` raises.
    with ThreadPool(1) as pool:
        fetching = pool.apply_async(fetch)
        is_over = False
        while not is_over:
            fetching.wait(0.5)
            is_over = fetching.ready()
            if downloading and bars:
                downloading(max(bar.n for bar in bars), max(bar.total or 0 for bar in bars))
        return fetching.get()
