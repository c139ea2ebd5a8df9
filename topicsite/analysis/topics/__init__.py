"""Topics of the stored articles."""
