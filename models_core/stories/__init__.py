"""Stories: articles on the same event, grouped across outlets."""
