"""The compare pages."""
