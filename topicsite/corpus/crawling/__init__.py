"""Scraping into the corpus.

A scrape first reads an outlet's listings into a queue of tracked pages, then visits the pages that
are due. Each step waits on the network outside any transaction, then stores its result together
with the mark that it is done. So a scrape can be killed anywhere and simply run again.
"""
