"""The product's own settings, in a scratch folder and untouched by the developer's variables."""

import atexit
import os
import shutil
import tempfile

_database_url = os.environ.get("TOPICSITE_TEST_DATABASE_URL", "")
for _name in list(os.environ):
    if _name.startswith("TOPICSITE_") and not _name.startswith("TOPICSITE_TEST_"):
        del os.environ[_name]
_folder = tempfile.mkdtemp(prefix="topicsite-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(TOPICSITE_DATA_DIR=_folder, TOPICSITE_DATABASE_URL=_database_url)
os.environ.update(TOPICSITE_ENCODER="none", TOPICSITE_MULTILINGUAL_ENCODER="none")

from topicsite.settings import *  # noqa: E402, F403
from topicsite.settings import DATABASES  # noqa: E402

if not _database_url:
    # A file, as in production: an in-memory database locks differently.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
