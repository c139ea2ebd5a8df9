"""Ties each comment to the sentences that it answers, and finds the irrelevant ones."""
