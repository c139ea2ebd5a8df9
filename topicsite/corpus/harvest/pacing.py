"""Politeness that holds across workers."""

from datetime import timedelta

from django.db.models.functions import Now

from topicsite.corpus.models import HostTurn

_SHORTEST_WAIT = 0.01


class DatabasePacer:
    """A `scraping.fetching.pacing.Pacer`. It reads the database's clock, as workers' may differ."""

    def take_turn(self, host: str, gap: float) -> float:
        turn = HostTurn.objects.filter(host=host)
        times = turn.annotate(now=Now()).values_list("opens_at", "now").first()
        if times is None:
            _open(host)
        elif (wait := (times[0] - times[1]).total_seconds()) > 0:
            return wait
        # One statement, so that of several workers that saw the host open only one gets it.
        taken = turn.filter(opens_at__lte=Now()).update(opens_at=Now() + timedelta(seconds=gap))
        return 0 if taken else _SHORTEST_WAIT

    def hold(self, host: str, seconds: float) -> None:
        _open(host)
        until = Now() + timedelta(seconds=seconds)
        HostTurn.objects.filter(host=host, opens_at__lt=until).update(opens_at=until)


def _open(host: str) -> None:
    HostTurn.objects.bulk_create([HostTurn(host=host, opens_at=Now())], ignore_conflicts=True)
