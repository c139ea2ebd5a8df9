"""The articles of `outlets`, tokenised, for the benchmarks of topics."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import read_rows
from models_core.wordgraph.tokens import TokenizedArticle, tokenize


class NewsArticle(NamedTuple):
    tokenized: TokenizedArticle
    day: date
    answer: str

    @property
    def terms(self) -> list[str]:
        return [token.split("/")[1] for token in self.tokenized.tokens.split() if "/" in token]


def read_news(data: Path, months: tuple[str, ...] = ("",)) -> list[NewsArticle]:
    """Oldest first, of the months given as "2020-01" or else of all."""
    folder = data / "outlets"
    answers = {row["id"]: row["topic"] for row in read_rows(folder / "answers.jsonl.xz")}
    found = [
        NewsArticle(
            tokenize(f"{row['title']}\n{row['text']}", "en", row["outlet"]),
            date.fromisoformat(row["published"][:10]),
            answers[row["id"]],
        )
        for row in read_rows(folder / "articles.jsonl.xz")
        if row["published"].startswith(months)
    ]
    return sorted(found, key=lambda article: article.day)


def of_month(articles: list[NewsArticle], month: str) -> list[NewsArticle]:
    return [article for article in articles if article.day.isoformat().startswith(month)]


def tokens_of(articles: list[NewsArticle]) -> list[TokenizedArticle]:
    return [article.tokenized for article in articles]
