"""Files of rows with named columns, whether CSV, xlsx, JSON or JSON Lines."""
