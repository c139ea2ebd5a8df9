"""The only way in for records. Storing the same thing twice changes nothing."""

from django.dispatch import Signal

parts_deleted = Signal()
"""Sent with `article_ids` when comments or sentences are gone, and their results with them.
For comments, `parent_ids` are those that they answered."""
