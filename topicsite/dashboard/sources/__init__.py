"""The sources pages."""
