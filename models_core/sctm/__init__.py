"""The Specific Correspondence Topic Model, with Corr-LDA and LDA as settings of it."""
