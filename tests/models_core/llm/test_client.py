import json
import shutil
from contextlib import closing
from email.utils import formatdate
from time import time

import pytest

from models_core.llm.client import Client, ServerError
from models_core.llm.prompts import claim_prompt
from tests.language_model import PATH, completion
from tests.loopback import Answer, endless, in_turn, make_certificate, redirect

KEY = "sk-very-secret"
PROMPT = claim_prompt("Ferry", ["The ferry must stay."] * 1500)
SOUND = completion({"claim": "Keep it."})


def ask(server, *answers, **options):
    server[PATH] = in_turn(*answers) if answers else endless(server)
    with closing(Client(f"{server.url}/v1", "tiny", **{"key": KEY} | options)) as client:
        return client.ask(PROMPT)


def refusal(status, headers=None, **error):
    return Answer({"error": {"message": f"Key {KEY}", **error}}, status, headers or {})


@pytest.mark.parametrize("key", [KEY, ""])
def test_it_sends_a_schema_and_its_key(site, key):
    assert ask(site, SOUND, key=key) == ('{"claim": "Keep it."}', False, 100, 10)
    [request] = site.requests
    assert request.headers["Authorization"] == f"Bearer {key or 'none'}"
    assert json.loads(request.body)["response_format"]["json_schema"]["strict"]


def test_without_an_address_there_is_no_client():
    with pytest.raises(ValueError, match="both an address and a name"):
        Client("", "tiny")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (refusal(401), "refused the key"),
        (refusal(404), "no such model or address"),
        (refusal(500), "status 500"),
        (refusal(429, code="insufficient_quota"), "no credit left"),
        (refusal(429, {"Retry-After": "900"}), "asks to wait 900 seconds"),
        (refusal(429, {"Retry-After": formatdate(time() + 9e6, usegmt=True)}), "wait 86,400"),
        (refusal(400, message="This model's maximum context length is 4096"), "small a context"),
        (refusal(400, message="is longer than the maximum model length"), "small a context"),
        (refusal(429, message="Request too large for tiny"), "too few tokens a minute"),
        (completion({"claim": "What was left of it."}, sent=4096), "small a context"),
        (completion("{", "length", sent=8100, received=92), "small a context"),
        (redirect("/elsewhere", 307), "status 307"),
        ("<h1>Welcome</h1>", "does not answer as"),
        ({"choices": []}, "does not answer as"),
    ],
)
def test_a_failure_is_explained_without_the_key_and_not_repeated(site, answer, message):
    with pytest.raises(ServerError, match=message) as raised:
        ask(site, answer)
    assert (KEY in str(raised.value), len(site.requests)) == (False, 1)


def test_a_request_that_timed_out_is_counted_and_not_sent_again(site):
    with pytest.raises(ServerError, match=r"did not answer within 0\.5 seconds") as raised:
        ask(site, timeout=0.5)
    assert (raised.value.tokens, len(site.requests)) == (PROMPT.tokens, 1)


def test_a_server_that_is_down_is_named(new_site):
    (gone := new_site()).close()
    with pytest.raises(ServerError, match=f"{gone.host} cannot be reached"):
        ask(gone, SOUND)


def test_a_short_retry_after_and_a_model_that_is_loading_are_waited_for(site, monkeypatch):
    monkeypatch.setattr("models_core.llm.client.time.sleep", (waits := []).append)
    loading = refusal(503, message="Loading model")
    assert ask(site, refusal(429, {"Retry-After": "7"}), loading, SOUND).received == 10
    assert waits == [7, 10]


def test_plain_http_never_goes_through_a_proxy(site, new_site, monkeypatch):
    monkeypatch.setenv("http_proxy", (proxy := new_site()).url)
    monkeypatch.setenv("no_proxy", "")
    assert (ask(site, SOUND).received, proxy.requests) == (10, [])


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_named_as_the_cause(new_site, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(ServerError, match="untrusted certificate"):
        ask(new_site(ssl_context=make_certificate(tmp_path, "IP:127.0.0.1")), SOUND)


def test_a_reasoning_model_is_asked_again_in_its_own_terms(site):
    ask(site, refusal(400, param="max_tokens"), SOUND)
    sent = json.loads(site.requests[-1].body)
    assert sent.keys() == {"model", "messages", "response_format", "max_completion_tokens"}
