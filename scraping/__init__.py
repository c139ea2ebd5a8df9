"""From a URL or a file to plain article and comment records. Works without Django."""
