"""What any program needs: batching, tables, snapshots, logs, progress."""
