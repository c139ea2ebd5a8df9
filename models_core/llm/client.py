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
_OVERFLOW = re.compile(
    r"(?i)context.{0,20}(length|size|window)|model length|too (long|many tokens)"
)
_UNSUPPORTED_OPTION = re.compile(r'"param":\s*"(max_tokens|temperature)"')
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_STATUSES = {
    401: "refused the key",
    403: "refused the key",
    404: "knows no such model or address. The address usually ends in /v1",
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
        self.reasoning_tokens = 0
        """Added to each prompt's `max_tokens`, once the model is seen to reason."""
        address = urlsplit(url)
        self._name = f"The language model at {address.netloc}"
        self._limit_option = "max_tokens"
        self._api = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key or 'none'}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            # Over plain HTTP, the environment's proxy would read the comments and the key.
            trust_env=address.scheme == "https",
        )

    def close(self) -> None:
        self._api.close()

    def ask(self, prompt: Prompt) -> Reply:
        for tries_left in reversed(range(_TRIES)):
            response = self._post(prompt)
            if response.is_success:
                return self._reply(prompt, response.content)
            refusal = self._refusal(response)
            if _UNSUPPORTED_OPTION.search(response.text) and self._limit_option == "max_tokens":
                # OpenAI's reasoning models refuse the options that other servers understand.
                self._limit_option = "max_completion_tokens"
                self.reasoning_tokens = _REASONING_TOKENS
            elif tries_left and 0 < refusal.wait <= _LONGEST_WAIT:
                time.sleep(refusal.wait)
            else:
                break
        raise refusal

    def _post(self, prompt: Prompt) -> httpx.Response:
        options: dict[str, Any] = {self._limit_option: prompt.max_tokens + self.reasoning_tokens}
        if not self.reasoning_tokens:  # Reasoning models refuse it, or loop at zero.
            options["temperature"] = 0
        options |= {"messages": prompt.messages, "response_format": prompt.response_format}
        try:
            return self._api.post("chat/completions", json={"model": self.model, **options})
        except httpx.ReadTimeout:  # Not repeated, since it may be charged twice.
            late = f"{self._name} did not answer within {self.timeout:g} seconds."
            raise ServerError(late, tokens=prompt.tokens) from None
        except httpx.RequestError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                advice = "Check its name and date, or name its authority in SSL_CERT_FILE."
                raise ServerError(f"{self._name} has an untrusted certificate. {advice}") from None
            raise ServerError(f"{self._name} cannot be reached. Is its server running?") from None

    def _reply(self, prompt: Prompt, body: bytes) -> Reply:
        try:
            completion = json.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            message = choice["message"]
            text = _UNSTORABLE.sub("", str(message.get("content") or ""))
            sent = max(0, int(usage.get("prompt_tokens") or 0))
            received = max(0, int(usage.get("completion_tokens") or 0))
        except (ValueError, LookupError, TypeError, AttributeError):
            odd = f"{self._name} does not answer as an OpenAI-compatible chat server does."
            raise ServerError(odd) from None
        # Ollama drops what does not fit without an error, and llama.cpp stops when it is full.
        is_cut_off = choice.get("finish_reason") == "length"
        is_truncated = _SMALLEST_CONTEXT <= sent < len(prompt.data.split())
        is_full = is_cut_off and 0 < received < prompt.max_tokens + self.reasoning_tokens
        has_reasoned = message.get("reasoning") or message.get("reasoning_content")
        if has_reasoned or text.lstrip().startswith("<think>") or (is_cut_off and not text):
            self.reasoning_tokens = _REASONING_TOKENS
        if is_truncated or (is_full and sent > _SMALLEST_CONTEXT):
            raise self._too_small(sent + received)
        return Reply(text, is_cut_off, sent or prompt.tokens, received or estimate_tokens(text))

    def _refusal(self, response: httpx.Response) -> ServerError:
        status, wait = response.status_code, _retry_after(response.headers.get("retry-after"))
        if '"insufficient_quota"' in response.text or status == 402:
            return ServerError(f"{self._name} says that the account has no credit left.")
        if "Request too large for" in response.text:  # No wait would help.
            return ServerError(f"{self._name} allows this account too few tokens a minute.")
        if status in (429, 503):  # llama.cpp gives the second while it loads its model.
            wait = wait or _USUAL_WAIT
            return ServerError(f"{self._name} is busy, and asks to wait {wait:,.0f} seconds.", wait)
        if status == 413 or _OVERFLOW.search(response.text):
            return self._too_small()
        usual = f"answered with status {status}. Its own log may say why"
        return ServerError(f"{self._name} {_STATUSES.get(status, usual)}.")

    def _too_small(self, tokens: int = 0) -> ServerError:
        advice = f"Give it {CONTEXT_TOKENS + self.reasoning_tokens:,} tokens or more."
        return ServerError(f"{self._name} has too small a context. {advice}", tokens=tokens)


def _retry_after(header: str | None) -> float:
    """Seconds from now, or 0 if the server names none."""
    if date := parsedate_tz(header):
        seconds = mktime_tz(date) - time.time()
    elif header and re.fullmatch(r"\d+(\.\d+)?", header):
        seconds = float(header)
    else:
        return 0
    return min(max(seconds, 0.1), _LONGEST_PAUSE)
