"""The admin's pages for the corpus. They change records only through jobs."""

from topicsite.maintenance.admin import articles, comments, outlets

__all__ = ["articles", "comments", "outlets"]
