"""How alike outlets are, by their topics and by their shares of coverage."""
