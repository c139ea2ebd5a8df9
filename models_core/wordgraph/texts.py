"""Word-graph topics straight from plain texts."""

from collections.abc import Sequence

from models_core.text.language import detect_language
from models_core.wordgraph.settings import Settings
from models_core.wordgraph.tokens import tokenize
from models_core.wordgraph.topics import find_topics

_SHORTEST_TEXT_WITH_ITS_OWN_LANGUAGE = 300


def topics_of_texts(
    texts: Sequence[str],
    method: str = "leiden",
    *,
    seed: int = 0,
    k: int | None = None,
    language: str | None = None,
    usual_language: str = "en",
    outlets: Sequence[str] | None = None,
    top: int = 20,
) -> tuple[list[list[str]], list[int]]:
    """Each topic's `top` words as they are written, and each text's topic (-1 for none).

    `k` asks for that many topics; there are fewer where the graph does not hold so many. Without
    `language` it is detected for each text, and a short one is taken to be in `usual_language`.
    `outlets`, one a text, keeps their names out.
    """
    if not texts:
        return [], []

    def language_of(text: str) -> str:
        too_short_to_tell = len(text) < _SHORTEST_TEXT_WITH_ITS_OWN_LANGUAGE
        return language or (usual_language if too_short_to_tell else detect_language(text))

    articles = [
        tokenize(text, language_of(text), outlet)
        for text, outlet in zip(texts, outlets or [""] * len(texts), strict=True)
    ]
    found = find_topics(articles, Settings(method=method, seed=seed, topic_count=k))
    return [topic.words[:top] for topic in found.topics], found.assignments.tolist()
