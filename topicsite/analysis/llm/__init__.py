"""Close readings: the language model’s verdicts, laid over the built-in ones."""
