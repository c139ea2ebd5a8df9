"""The stories pages."""
