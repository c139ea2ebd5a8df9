"""The one text pipeline that all models share."""
