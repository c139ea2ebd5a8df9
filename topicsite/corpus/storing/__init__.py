"""The only way in for records. Storing the same thing twice changes nothing."""
