"""Full-text search over articles and comments."""
