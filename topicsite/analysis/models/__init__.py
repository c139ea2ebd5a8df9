from topicsite.analysis.models import (
    corrections,
    features,
    feedback,
    linking,
    llm,
    results,
    sctm,
    searches,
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
    "searches",
    "stories",
    "themes",
    "topics",
]
