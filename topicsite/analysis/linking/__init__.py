"""Labels, links and hot-spots for the stored comments."""
