"""The program as a user runs it."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest

from tests.factories import FERRY, QUOTING


@pytest.fixture
def topicsite(tmp_path):
    def run(*arguments, **variables):
        environment = os.environ | {
            "TOPICSITE_DATA_DIR": str(tmp_path / "data"),
            "TOPICSITE_DATABASE_URL": "",
            **variables,
        }
        command = [sys.executable, "-m", "topicsite", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf8")

    return run


def test_help_lists_the_commands_without_touching_the_data_folder(topicsite, tmp_path):
    listed = {line.split()[0] for line in topicsite("--help").stdout.splitlines() if line}
    assert {"demo", "serve", "scrape", "import", "analyze", "export", "topics"} <= listed
    assert not (tmp_path / "data").exists()


def test_a_bad_setting_stops_the_start_in_one_sentence(topicsite):
    result = topicsite("analyze", TOPICSITE_PUBLIC="maybe")
    assert result.returncode == 1
    assert result.stderr.startswith("TOPICSITE_PUBLIC is 'maybe'")
    assert result.stderr.count("\n") == 1


def test_import_analyze_and_export_work_on_first_use(topicsite, tmp_path):
    comments = [{"id": "c1", "text": QUOTING}, {"id": "c2", "parent": "c1", "text": "=Fähre()"}]
    file = tmp_path / "articles.jsonl"
    file.write_text(
        json.dumps({"id": "a1", "outlet": "ledger.example", "text": FERRY, "comments": comments})
    )
    assert topicsite("import", file).returncode == topicsite("analyze").returncode == 0

    first, second = map(json.loads, topicsite("export", "comments").stdout.splitlines())
    assert (first["article"], first["label"], second["parent"]) == ("a1", "specific", "c1")
    table = topicsite("export", "comments", "--format", "csv", PYTHONIOENCODING="ascii").stdout
    assert [row["text"] for row in csv.DictReader(io.StringIO(table))] == [QUOTING, "'=Fähre()"]
