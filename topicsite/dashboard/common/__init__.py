"""What every page builds on: forms, charts and downloads."""
