"""Stories: articles on the same event."""
