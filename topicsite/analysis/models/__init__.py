from topicsite.analysis.models import corrections, features, linking, stories, themes, topics

__all__ = ["corrections", "features", "linking", "stories", "themes", "topics"]
