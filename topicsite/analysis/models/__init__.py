from topicsite.analysis.models import corrections, linking, stories, themes, topics

__all__ = ["corrections", "linking", "stories", "themes", "topics"]
