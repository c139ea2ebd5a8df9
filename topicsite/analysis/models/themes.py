"""Themes of comments."""
