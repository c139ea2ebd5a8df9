"""Brings files into the corpus, from the command line or as uploads."""
