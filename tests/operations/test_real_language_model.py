"""Against llama.cpp and SmolLM2-135M-Instruct: `.ci/llama run pytest -m slow THIS_FILE`."""

import json
import os

import pytest

from models_core.llm import prompts
from models_core.llm.client import Client, ServerError
from models_core.llm.examination import labelled_thread
from tests.operations.installation import Installation

URL, KEY = (os.environ.get(f"TOPICSITE_TEST_LLM_{name}", "") for name in ("URL", "KEY"))
MODEL = "SmolLM2-135M-Instruct"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not URL, reason="needs .ci/llama")]


def test_the_server_follows_a_schema_and_counts_tokens():
    reply = Client(URL, MODEL, KEY).ask(prompts.claim_prompt("Ferry", ["The ferry must stay."]))
    assert prompts.Claim.model_validate_json(reply.text).claim
    assert 0 < reply.received < reply.sent


def test_its_refusals_are_explained():
    long = prompts.claim_prompt("Ferry", ["ferry"] * 9000)
    with pytest.raises(ServerError, match="refused the key"):
        Client(URL, MODEL, "wrong").ask(long)
    with pytest.raises(ServerError, match="too small a context"):
        Client(URL, MODEL, KEY).ask(long)


def test_a_model_this_small_fails_the_examination_and_changes_nothing(tmp_path):
    thread, _ = labelled_thread()
    comments = [{"id": str(n), "text": each.text} for n, each in enumerate(thread.comments)]
    article = {"id": "a1", "outlet": "ledger.example", "text": " ".join(thread.sentences)}
    (tmp_path / "a.jsonl").write_text(json.dumps(article | {"comments": comments}))
    site = Installation(tmp_path / "data", tmp_path, LLM_URL=URL, LLM_MODEL=MODEL, LLM_KEY=KEY)
    site.run("import", tmp_path / "a.jsonl")
    site.run("analyze")
    before = site.run("export", "comments").stdout

    checked = site.run("llm", "check", check=False)
    assert "Built-in" in checked.stdout, checked.stderr
    for done in (checked, site.run("llm", "read", "a1", check=False)):
        assert done.returncode
        assert f"{MODEL} failed the examination and is not used" in done.stderr
    assert site.run("export", "comments").stdout == before
