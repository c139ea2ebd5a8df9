"""Full-text search with the database's own index."""
