"""One figure a measure for a whole model. The measures themselves are in `models_core.quality`."""

import numpy as np

from models_core import quality
from models_core.themes.texts import Texts


def measure(topics: list[list[str]], texts: Texts) -> dict[str, float | None]:
    """Means over the topics that have at least two words; None where there is no figure."""
    if ("reference",) not in texts.shared:
        texts.shared["reference",] = quality.Reference(texts.terms)
    reference = texts.shared["reference",]
    topics = [words for words in topics if len(words) > 1]
    measures = {
        "npmi": lambda: quality.npmi(topics, reference),
        "umass": lambda: quality.umass(topics, reference),
        "umass_sum": lambda: quality.umass_sum(topics, reference),
        "uniqueness": lambda: quality.uniqueness(topics),
        "diversity": lambda: quality.diversity(topics),
        "word_frequency": lambda: quality.word_frequency(topics, reference) / len(texts),
    }
    means = {name: np.mean(values()) if topics else np.nan for name, values in measures.items()}
    return {name: None if np.isnan(mean) else float(mean) for name, mean in means.items()}
