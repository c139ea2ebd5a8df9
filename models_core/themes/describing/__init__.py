"""A fitted model's themes in the words that people wrote."""
