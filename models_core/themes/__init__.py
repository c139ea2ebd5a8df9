"""Themes of short texts: several models behind the one interface in `model.py`."""
