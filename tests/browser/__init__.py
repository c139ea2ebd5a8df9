"""A package, so that Chromium and its event loop are gone before any other test runs."""
