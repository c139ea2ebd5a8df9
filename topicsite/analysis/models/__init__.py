from topicsite.analysis.models import (
    corrections,
    features,
    feedback,
    linking,
    llm,
    results,
    sctm,
    stories,
    themes,
    topics,
)

__all__ = [
    "corrections",
    "features",
    "feedback",
    "linking",
    "llm",
    "results",
    "sctm",
    "stories",
    "themes",
    "topics",
]
