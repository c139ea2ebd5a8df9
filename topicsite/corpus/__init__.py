"""Outlets, articles and comments: the one place where records are stored."""
