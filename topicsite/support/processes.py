"""This program as a child of itself."""

import os
import subprocess
import sys
from collections.abc import Mapping


def start_topicsite(
    *arguments: str, variables: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """The child imports from exactly where we do, and not from the current folder (-P)."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **(variables or {})}
    command = [sys.executable, "-P", "-m", "topicsite", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
