"""Labels for themes, and key phrases of comments, spelled as people wrote them."""
