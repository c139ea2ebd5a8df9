"""Runs the models over the corpus, and stores and publishes their results."""
