"""The demo's settings. They are put in the environment, where its workers find them too."""

import os

from topicsite import environment

# Whatever points at a real installation, which the demo must never touch.
_NOT_INHERITED = ["DATABASE_URL", "REDIS_URL", "URL", "PROXY", "FETCH_UNTHROTTLED"]


def enter_demo() -> None:
    """Call before Django's settings are loaded."""
    os.environ["TOPICSITE_DATA_DIR"] = str(environment.data_dir() / "demo")
    os.environ["TOPICSITE_PUBLIC"] = "true"
    os.environ["TOPICSITE_NOTICE"] = (
        "The sample's outlets, stories and comments are fictional and model-written."
    )
    for name in _NOT_INHERITED:
        os.environ.pop(f"TOPICSITE_{name}", None)
