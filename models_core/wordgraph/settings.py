"""The choices that make one word graph and its topics."""

from dataclasses import dataclass

NODES = ("words", "names", "phrases")
EDGES = ("articles", "window")
WEIGHTS = ("association", "raw")
METHODS = ("leiden", "louvain", "cpm")

# Below this fit, an article has only a stray word or two of a lasting topic.
LEAST_FIT = 0.09
# Raise it when the same articles would give other topics, so that stored ones are found again.
VERSION = 4


@dataclass(frozen=True)
class Settings:
    nodes: str = "words"  # all words, non-dictionary words or noun phrases
    edges: str = "articles"  # articles in common, or a window within a sentence
    weights: str = "association"  # pruned association, or raw counts as published
    method: str = "leiden"
    window: int = 5  # consecutive nodes that count as together
    # Under association weights only an article's key words are linked. It keeps asides and long
    # articles from blurring topics, and leaves a fiftieth of the pairs to count.
    key_words: int = 40
    neighbours: int = 12  # the strongest edges that each node keeps under association weights
    max_nodes: int | None = None  # None: as many as the weights can afford
    resolution: float | None = None  # higher gives more, smaller topics; None suits the weights
    topic_count: int | None = None  # search for the resolution that gives about this many
    level: int | None = None  # of Louvain's dendrogram, 0 being finest; None: the coarsest
    clique_size: int = 5  # percolation's k
    intensity: float = 0.0  # the least geometric mean of a clique's weights
    stop_words: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        choices = {"nodes": NODES, "edges": EDGES, "weights": WEIGHTS, "method": METHODS}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}.")
        least = {"window": 2, "neighbours": 1, "max_nodes": 1, "topic_count": 1, "level": 0}
        least |= {"key_words": 2, "clique_size": 2, "intensity": 0, "seed": 0}
        for name, minimum in least.items():
            if (value := getattr(self, name)) is not None and not value >= minimum:
                raise ValueError(f"{name} must be at least {minimum}.")
        if self.resolution is not None and not self.resolution > 0:
            raise ValueError("resolution must be above 0.")
