"""What every page builds on: scope, paging, charts, downloads and links."""
