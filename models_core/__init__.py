"""From text and arrays to results. Works without Django, for example in a notebook."""
