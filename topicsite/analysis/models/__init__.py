from topicsite.analysis.models import (
    corrections,
    features,
    feedback,
    linking,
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
    "results",
    "sctm",
    "stories",
    "themes",
    "topics",
]
