"""From a page to an article: its text, its metadata, and whether the text is really there."""
