"""A close reading of a thread by a language model that the user brings."""
