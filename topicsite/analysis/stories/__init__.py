"""Stories and related articles, over the stored corpus."""
