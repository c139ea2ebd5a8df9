"""Clusters of sentence vectors and words, with a choice of how many."""
