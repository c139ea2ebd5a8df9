import pytest
from django.core.management import call_command

from tests.scraping.files.samples import written


@pytest.fixture
def run_import(tmp_path, capsys):
    def run(*contents, options=("--no-fetch",)):
        paths = [written(tmp_path, content, f"file{n}") for n, content in enumerate(contents)]
        call_command("import", *map(str, paths), *options)
        return capsys.readouterr()

    return run
