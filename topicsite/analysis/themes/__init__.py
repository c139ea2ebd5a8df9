"""Themes of any set of comments, and researchers' comparisons of the theme models."""
