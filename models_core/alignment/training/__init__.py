"""Fits the classifiers on threads with known answers. Linking never imports this."""
