"""One figure a measure for a whole model. The measures themselves are in `models_core.quality`."""

import numpy as np

from models_core import quality
from models_core.themes.texts import Texts


def measure(topics: list[list[str]], texts: Texts) -> dict[str, float | None]:
    """Means over the topics that have at least two words; None where there are no such topics."""
    if ("reference",) not in texts.shared:
        texts.shared["reference",] = quality.Reference(texts.terms)
    reference = texts.shared["reference",]
    topics = [words for words in topics if len(words) > 1]
    measures = {
        "npmi": lambda: quality.npmi(topics, reference),
        "umass": lambda: quality.umass(topics, reference),
        "uniqueness": lambda: quality.uniqueness(topics),
        "diversity": lambda: quality.diversity(topics),
        "word_frequency": lambda: quality.word_frequency(topics, reference),
    }
    return {name: float(np.mean(values())) if topics else None for name, values in measures.items()}
