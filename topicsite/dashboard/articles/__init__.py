"""The articles pages."""
