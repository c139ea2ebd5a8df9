"""Asks an OpenAI-compatible chat server for JSON, and says plainly why it could not."""

import json
import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlsplit

import httpx

from models_core.llm.prompts import CONTEXT_TOKENS, Prompt, Reply, estimate_tokens

_TRIES = 4
_LONGEST_WAIT, _USUAL_WAIT, _LONGEST_PAUSE = 60, 10, 24 * 3600  # seconds
_REASONING_TOKENS = 8000
_SMALLEST_CONTEXT = 2000
_OVERFLOW = re.compile(r"context.{0,20}(length|size|window)|too (long|many tokens)", re.IGNORECASE)
_UNSUPPORTED_OPTION = re.compile(r'"param":\s*"(max_tokens|temperature)"')
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_TOO_SMALL = f"has too small a context. Give it {CONTEXT_TOKENS:,} tokens or more"
_STATUSES = {
    401: "refused the key",
    403: "refused the key",
    404: "knows no such model or address. The address usually ends in /v1",
    413: _TOO_SMALL,
}


class ServerError(Exception):
    """No answer came. The message holds nothing that the server said, which may quote the key."""

    def __init__(self, message: str, wait: float = 0, tokens: int = 0) -> None:
        super().__init__(message)
        self.wait = wait
        """How many seconds the server wants to be left alone."""
        self.tokens = tokens
        """What it may charge all the same."""


class Client:
    def __init__(self, url: str, model: str, key: str = "", timeout: float = 600) -> None:
        if not (url and model):
            raise ValueError("A language model needs both an address and a name.")
        self.model, self.timeout = model, timeout
        self._name = f"The language model at {urlsplit(url).netloc}"
        self._reasons = False
        self._api = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key or 'none'}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
        )

    def close(self) -> None:
        self._api.close()

    def ask(self, prompt: Prompt) -> Reply:
        for tries_left in reversed(range(_TRIES)):
            response = self._post(prompt)
            if response.is_success:
                return self._reply(prompt, response.content)
            refusal = self._refusal(response)
            if _UNSUPPORTED_OPTION.search(response.text) and not self._reasons:
                self._reasons = True
            elif tries_left and 0 < refusal.wait <= _LONGEST_WAIT:
                time.sleep(refusal.wait)
            else:
                break
        raise refusal

    def _post(self, prompt: Prompt) -> httpx.Response:
        # Hosted reasoning models refuse the two options that every other server understands.
        options: dict[str, Any] = {"max_tokens": prompt.room, "temperature": 0}
        if self._reasons:
            options = {"max_completion_tokens": prompt.room + _REASONING_TOKENS}
        options |= {"messages": prompt.messages, "response_format": prompt.response_format}
        try:
            return self._api.post("chat/completions", json={"model": self.model, **options})
        except httpx.TimeoutException:  # Not repeated, since it may be charged twice.
            late = f"{self._name} did not answer within {self.timeout:g} seconds."
            raise ServerError(late, tokens=prompt.tokens) from None
        except httpx.RequestError:
            raise ServerError(f"{self._name} cannot be reached. Is its server running?") from None

    def _reply(self, prompt: Prompt, body: bytes) -> Reply:
        try:
            completion = json.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            text = _UNSTORABLE.sub("", str(choice["message"].get("content") or ""))
            sent = max(0, int(usage.get("prompt_tokens") or 0))
            received = max(0, int(usage.get("completion_tokens") or 0))
        except (ValueError, LookupError, TypeError, AttributeError):
            odd = f"{self._name} does not answer as an OpenAI-compatible chat server does."
            raise ServerError(odd) from None
        # Ollama drops what does not fit without an error, and llama.cpp stops when it is full.
        is_cut_off = choice.get("finish_reason") == "length"
        is_truncated = _SMALLEST_CONTEXT <= sent < len(prompt.data.split())
        if is_truncated or (is_cut_off and 0 < received < prompt.room and sent > _SMALLEST_CONTEXT):
            raise ServerError(f"{self._name} {_TOO_SMALL}.", tokens=sent + received)
        return Reply(text, is_cut_off, sent or prompt.tokens, received or estimate_tokens(text))

    def _refusal(self, response: httpx.Response) -> ServerError:
        status, wait = response.status_code, _retry_after(response.headers.get("retry-after"))
        if '"insufficient_quota"' in response.text or status == 402:
            return ServerError(f"{self._name} says that the account has no credit left.")
        if status == 429 or (status == 503 and wait):
            wait = wait or _USUAL_WAIT
            busy = f"{self._name} has too many requests, and asks to wait {wait:,.0f} seconds."
            return ServerError(busy, wait)
        if _OVERFLOW.search(response.text):
            return ServerError(f"{self._name} {_TOO_SMALL}.")
        usual = f"answered with status {status}. Its own log may say why"
        return ServerError(f"{self._name} {_STATUSES.get(status, usual)}.")


def _retry_after(header: str | None) -> float:
    """Seconds from now, or 0 if the server names none."""
    if date := parsedate_tz(header):
        seconds = mktime_tz(date) - time.time()
    elif header and re.fullmatch(r"\d+(\.\d+)?", header):
        seconds = float(header)
    else:
        return 0
    return min(max(seconds, 0.1), _LONGEST_PAUSE)
