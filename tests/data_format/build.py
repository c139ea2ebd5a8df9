"""Writes a new pinned data format: `python -m tests.data_format.build NAME`.

Each folder here holds a database and a backup as some release wrote them, and what they contain.
Every later version must open them all, so never rebuild one that has been released.
"""

import json
import lzma
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def main(name):
    folder = Path(__file__).parent / name
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        for variable in [name for name in os.environ if name.startswith("TOPICSITE_")]:
            del os.environ[variable]
        os.environ.update(TOPICSITE_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="topicsite.settings")
        write(folder, Path(scratch))


def write(folder, data_dir):
    import django

    django.setup()
    from tests.data_format import contents
    from topicsite.maintenance.backups import back_up
    from topicsite.maintenance.compaction import compact
    from topicsite.management.base import prepare_database
    from topicsite.storage import SQLITE_FILE

    prepare_database()
    contents.fill()
    compact()
    (folder / f"{SQLITE_FILE}.xz").write_bytes(lzma.compress((data_dir / SQLITE_FILE).read_bytes()))
    back_up(folder / "topicsite.backup", replace=True)
    (folder / "contents.json").write_text(json.dumps(contents.describe(), indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
