"""The themes pages."""
