"""Access to the model: its settings, its examination, and the day's budget."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from topicsite.analysis.models.llm import Examination, TokenUse
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress

if TYPE_CHECKING:
    from models_core.llm.prompts import Prompt, Reply
    from models_core.llm.reading import Ask


def require_settings() -> None:
    if not settings.LLM_URL:
        raise UserError("No language model is set. Set TOPICSITE_LLM_URL and TOPICSITE_LLM_MODEL.")


def last_examination() -> Examination | None:
    return Examination.objects.filter(pk=_candidate()).first()


def tokens_today() -> int:
    return sum(TokenUse.objects.filter(day=timezone.localdate()).values_list("tokens", flat=True))


def is_ready() -> bool:
    """Whether a reading that no one asked for has a chance to succeed."""
    from models_core.llm.prompts import CONTEXT_TOKENS

    if not settings.LLM_URL or ((last := last_examination()) and last.failure):
        return False
    return tokens_today() <= max(0, settings.LLM_DAILY_TOKENS - CONTEXT_TOKENS)


@contextmanager
def asking() -> Iterator["Ask"]:
    """Gives a function that asks the model, within the budget and the server's rate limit."""
    from models_core.llm.client import Client, ServerError

    def ask(prompt: "Prompt") -> "Reply":
        reasoning_tokens = client.reasoning_tokens
        _check_allowed(prompt.tokens + prompt.max_tokens + reasoning_tokens)
        today, _ = TokenUse.objects.get_or_create(day=timezone.localdate())
        use = TokenUse.objects.filter(pk=today.pk)
        try:
            reply = client.ask(prompt)
        except ServerError as error:
            until = timezone.now() + timedelta(seconds=error.wait)
            use.update(tokens=F("tokens") + error.tokens, paused_until=until)
            raise UserError(str(error)) from None
        use.update(tokens=F("tokens") + reply.sent + reply.received)
        # A model that turns out to reason may have spent the answer's tokens on that.
        needs_more = reply.is_cut_off and client.reasoning_tokens > reasoning_tokens
        return ask(prompt) if needs_more else reply

    require_settings()
    client = Client(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY, settings.LLM_TIMEOUT)
    with closing(client):
        yield ask


def examine(progress: Progress) -> Examination:
    from models_core.alignment.background import fit_background
    from models_core.alignment.linker import Linker
    from models_core.llm import examination
    from topicsite.analysis.linking.linkers import SEED, encoder_for

    with asking() as ask:
        progress("Examining the model", 0, 0)
        thread, _ = examination.labelled_thread()
        background = fit_background([thread], language="en", method="default", seed=SEED)
        [built_in] = Linker(background, encoder_for("en")).link([thread])
        result = examination.examine(ask, built_in)
    return Examination.objects.update_or_create(pk=_candidate(), defaults=result._asdict())[0]


def require_pass(examination: Examination) -> None:
    if examination.failure:
        raise UserError(
            f"{settings.LLM_MODEL} failed the examination and is not used: {examination.failure}."
        )


def _candidate() -> str:
    return hashlib.sha256(f"{settings.LLM_URL}\n{settings.LLM_MODEL}".encode()).hexdigest()


def _check_allowed(tokens: int) -> None:
    pauses = TokenUse.objects.filter(paused_until__gt=timezone.now())
    if until := pauses.values_list("paused_until", flat=True).first():
        raise UserError(f"The language model’s server asks to wait until {until:%H:%M:%S} UTC.")
    if tokens > (left := max(0, settings.LLM_DAILY_TOKENS - tokens_today())):
        raise UserError(
            f"The next request may take {tokens:,} tokens, and {left:,} are left of today’s "
            "budget. What was read is kept: go on tomorrow, or raise TOPICSITE_LLM_DAILY_TOKENS."
        )
