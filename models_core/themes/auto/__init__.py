"""The default model: clusters of sentence vectors and words, which chooses how many."""
