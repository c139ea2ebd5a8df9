"""The pages: a package for each feature, with its queries, charts and views."""
