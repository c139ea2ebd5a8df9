"""Starts the sample's sites and, the first time, scrapes and analyses them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models, transaction
from django.db.models.functions import Replace
from filelock import FileLock, Timeout

from topicsite.access import accounts
from topicsite.corpus.crawling.scrapes import scrape_outlets
from topicsite.corpus.crawling.sources import add_source
from topicsite.corpus.models import Article, Comment, Listing, Outlet, ScrapePlan, TrackedPage
from topicsite.demo.sample import yesterday
from topicsite.demo.servers import SampleSites
from topicsite.jobs.runner import run_here
from topicsite.support.errors import UserError
from topicsite.support.progress import Progress

_STATE_FILE = "demo.json"
_PASSWORD_FILE = "demo-password"
_ADDRESS_FIELDS: dict[type[models.Model], list[str]] = {
    Outlet: ["url"],
    Listing: ["url"],
    TrackedPage: ["url", "key", "guid"],
    Article: ["url", "url_key", "source_id"],
    Comment: ["url"],
}


@dataclass
class _State:
    """What one start leaves for the next."""

    last_day: str = field(default_factory=lambda: yesterday().isoformat())
    outlet_ids: dict[str, int] = field(default_factory=dict)
    is_populated: bool = False

    @classmethod
    def load(cls) -> "_State":
        path = settings.DATA_DIR / _STATE_FILE
        return cls(**json.loads(path.read_text())) if path.exists() else cls()

    def save(self) -> None:
        draft = settings.DATA_DIR / f"{_STATE_FILE}.new"
        draft.write_text(json.dumps(asdict(self)))
        draft.replace(settings.DATA_DIR / _STATE_FILE)


def is_populated() -> bool:
    return _State.load().is_populated


def admin_sign_in() -> str:
    """The password is kept and shown at each start: a new one would sign the admin out."""
    path = settings.DATA_DIR / _PASSWORD_FILE
    admin = accounts.first_admin()
    if admin is None or not path.exists():
        username, password = accounts.reset_admin()
        path.touch(mode=0o600)
        path.write_text(password)
    elif admin.check_password(password := path.read_text()):
        username = admin.username
    else:
        return f"Sign in as {admin} with the password that you set. For a new one, delete {path}"
    return f"Sign in as the admin with:\n{accounts.describe_sign_in(username, password)}"


@contextmanager
def sample_newsroom(progress: Progress) -> Iterator[SampleSites]:
    """Within the block the sites are up, and have news that the corpus has not seen yet."""
    with _single_instance():
        state = _State.load()
        stored = Outlet.objects.in_bulk(state.outlet_ids.values())
        outlets = {name: stored[pk] for name, pk in state.outlet_ids.items() if pk in stored}
        ports = {name: urlsplit(outlet.url).port or 0 for name, outlet in outlets.items()}
        with SampleSites(date.fromisoformat(state.last_day), ports) as sites:
            settings.FETCH_UNTHROTTLED = sites.hosts
            os.environ["TOPICSITE_FETCH_UNTHROTTLED"] = ",".join(sites.hosts)
            for name, outlet in outlets.items():
                _move(outlet.url, sites.homes[name])
            if not state.is_populated:
                state.outlet_ids = {name: _follow(name, home) for name, home in sites.homes.items()}
                state.save()
                _populate(list(state.outlet_ids.values()), progress)
                state.is_populated = True
                state.save()
            sites.publish_the_rest()
            yield sites


@contextmanager
def _single_instance() -> Iterator[None]:
    try:
        lock = FileLock(settings.DATA_DIR / "demo.lock").acquire(blocking=False)
    except Timeout:
        raise UserError("The demo is running already; stop that one first.") from None
    with lock:
        yield


def _follow(name: str, home: str) -> int:
    outlet = add_source(home, name)
    # The schedule would fetch the held-back news before anyone had pressed "Re-scrape".
    ScrapePlan.objects.filter(outlet=outlet).update(interval_minutes=0)
    return outlet.pk


def _populate(outlet_ids: list[int], progress: Progress) -> None:
    for report in scrape_outlets(Outlet.objects.filter(pk__in=outlet_ids), progress):
        if report.problem:
            raise UserError(f"The sample site {report.outlet} cannot be read: {report.problem}")
    run_here("analyze", progress)


@transaction.atomic
def _move(old_home: str, new_home: str) -> None:
    """Another program has taken a site's port, so what is stored follows it to the new one."""
    if not old_home or old_home == new_home:
        return
    old, new = (f"{urlsplit(home).netloc}/" for home in (old_home, new_home))
    for model, names in _ADDRESS_FIELDS.items():
        for name in names:
            moved = Replace(
                name, models.Value(old), models.Value(new), output_field=models.TextField()
            )
            model._default_manager.filter(**{f"{name}__contains": old}).update(**{name: moved})
