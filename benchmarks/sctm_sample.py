"""Reading the SCTM authors' sample of Ars Technica articles and comments."""

from pathlib import Path

from models_core.sctm.corpus import ThreadWords


def read_sample(data: Path) -> tuple[list[ThreadWords], list[str]]:
    """The threads, and the word that each id stands for."""
    folder = data / "sctm-sample"
    articles, comments = _groups(folder / "articles.txt"), _groups(folder / "comments.txt")
    threads = [ThreadWords(*thread) for thread in zip(articles, comments, strict=True)]
    return threads, (folder / "words.txt").read_text(encoding="utf8").splitlines()


def _groups(path: Path) -> list[list[list[int]]]:
    """A file is a list of lists of lists of ids, each list preceded by its length."""
    numbers = map(int, path.read_text().split())
    return [
        [[next(numbers) for _ in range(next(numbers))] for _ in range(next(numbers))]
        for _ in range(next(numbers))
    ]
