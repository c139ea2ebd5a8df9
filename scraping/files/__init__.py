"""Files to records: tables (CSV, xlsx, JSON), WordPress and Disqus exports, and OPML."""
