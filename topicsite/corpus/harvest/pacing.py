"""Politeness that holds across workers."""

from datetime import timedelta

from django.db.models.functions import Now

from topicsite.corpus.models import HostTurn

_SHORTEST_WAIT = 0.01
_ROUNDING = 0.1


class DatabasePacer:
    """A `scraping.fetching.pacing.Pacer`. It reads the database's clock, as workers' may differ."""

    def take_turn(self, host: str, gap: float) -> float:
        turn = HostTurn.objects.filter(host=host)
        row = turn.annotate(now=Now()).first()
        if row is None:
            _open(host)
        elif (wait := (row.opens_at - row.now).total_seconds()) > 0:
            if wait > row.seconds + _ROUNDING:  # The clock has been set back since.
                turn.filter(seconds=row.seconds).update(**_closed_for(row.seconds))
            return max(min(wait, row.seconds), _SHORTEST_WAIT)
        # One statement, so that of several workers that saw the host open only one gets it.
        taken = turn.filter(opens_at__lte=Now()).update(**_closed_for(gap))
        return 0 if taken else _SHORTEST_WAIT

    def hold(self, host: str, seconds: float) -> None:
        _open(host)
        closed = _closed_for(seconds)
        HostTurn.objects.filter(host=host, opens_at__lt=closed["opens_at"]).update(**closed)


def _closed_for(seconds: float) -> dict[str, object]:
    return {"opens_at": Now() + timedelta(seconds=seconds), "seconds": seconds}


def _open(host: str) -> None:
    HostTurn.objects.bulk_create([HostTurn(host=host, opens_at=Now())], ignore_conflicts=True)
