#!/usr/bin/env python
"""The same program as the `topicsite` command."""

from topicsite.cli import main

if __name__ == "__main__":
    main()
