"""Backup, restore, pruning and erasure."""
