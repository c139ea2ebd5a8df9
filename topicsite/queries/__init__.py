"""The read side: one scope, counts, rankings, and the rows of each table."""
