"""The short-text data sets, for the theme benchmarks."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.common import argument_parser, read_rows
from models_core.encoder import Encoder


def parser_with_cache(description: str | None) -> argparse.ArgumentParser:
    parser = argument_parser(description)
    parser.add_argument("--cache", type=Path, help="a folder to keep sentence vectors in")
    return parser


def short_set(data: Path, name: str, field: str = "label") -> tuple[list[str], list[str]]:
    rows = read_rows(data / "short" / f"{name}.jsonl.xz")
    return [row["text"] for row in rows], [row[field] for row in rows]


def real_comments(data: Path) -> list[str]:
    """About 46,000, thread after thread."""
    return [
        comment["text"]
        for kind in ("news", "blogs")
        for article in read_rows(data / "threads" / kind / "articles.jsonl.xz")
        for comment in article["comments"]
    ]


def sentence_vectors(name: str, texts: list[str], cache: Path | None) -> np.ndarray:
    path = cache / f"{name}-{len(texts)}.npy" if cache else None
    if path and path.exists():
        return np.load(path)
    vectors = Encoder().encode(texts)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors)
    return vectors
