from topicsite.analysis.models import (
    corrections,
    features,
    linking,
    results,
    stories,
    themes,
    topics,
)

__all__ = ["corrections", "features", "linking", "results", "stories", "themes", "topics"]
