"""The topics pages."""
