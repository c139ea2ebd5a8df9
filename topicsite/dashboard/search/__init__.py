"""Search: the attention that a subject gets, and the articles and comments behind each count."""
