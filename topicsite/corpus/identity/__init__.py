"""Decides when two records are the same outlet, article, comment or commenter.

Every way in, whether a scrape, a file or a merge, asks here. In doubt they are not the same.
"""
