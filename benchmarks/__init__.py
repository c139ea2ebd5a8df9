"""Accuracy and speed beside the peers. Each module is a command that takes the data folder."""
