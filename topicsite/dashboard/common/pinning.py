"""Pinning the figures on screen: exactly those, and once."""

from collections.abc import Callable
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest

from topicsite.dashboard.common.forms import QueryForm, TextField
from topicsite.support.errors import UserError
from topicsite.support.snapshot import snapshot


class PinForm(QueryForm):
    title = TextField()
    fingerprint = TextField()


def pin_once(
    request: HttpRequest, model: type[Any], capture: Callable[[str, str], Model | None]
) -> UUID:
    """`capture(title, fingerprint)` gives an unsaved pin, or None if the figures have changed."""
    title, seen = PinForm.read(request.POST).cleaned_data.values()
    # The same figures under the same title are one pin, however often the form is sent.
    pk = uuid5(NAMESPACE_URL, f"{request.get_full_path()}#{seen} {title}")
    if not model.objects.filter(pk=pk).exists():
        with snapshot():
            pin = capture(title, seen)
        if pin is None:
            raise UserError(
                "These figures have changed since you saw them, so nothing was pinned: "
                "go back, reload the page and pin them again."
            )
        pin.pk = pk
        model.objects.bulk_create([pin], ignore_conflicts=True)
    messages.success(request, "Pinned. This address will always show these figures.")
    return pk
