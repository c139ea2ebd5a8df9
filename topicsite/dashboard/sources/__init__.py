"""Where news comes from: adding an address, uploading a file, and how each outlet stands."""
