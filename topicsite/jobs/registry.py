"""The queues, and the decorators with which each app's tasks.py registers its kinds of job.

Every process imports each tasks.py at start-up. So a handler imports its services in its body,
which keeps numba, SciPy and the encoder out of the web process.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

INTAKE, ANALYSIS, VIEWS = "intake", "analysis", "views"
# Each queue has its own process. Scraping waits on other servers, so many scrapes run side by side.
# An analysis uses every core itself. What a page waits for must not wait behind an analysis.
THREADS = {INTAKE: 8, ANALYSIS: 1, VIEWS: 1}
BACKGROUND = -1
"""The priority of long jobs that call `Attempt.make_way` often."""

Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True)
class Kind:
    title: str | Callable[..., str]
    """Fixed, or made from the job's arguments."""
    handler: Callable[..., Any]
    """Takes the `Attempt` and the arguments, returns a result for JSON, and is safe to repeat."""
    queue: str = ANALYSIS
    priority: int = 0
    """In its queue, a job with a higher one starts first. Parts take their parent's."""
    lock: str = ""
    """Jobs that share a lock never run at the same time. It may name arguments, in braces."""
    joins_running: bool = True
    """Whether a request that is repeated while the job runs is answered by that run."""
    follow_up: str = ""
    """The kind of job to enqueue when this one ends."""

    def describe(self, arguments: dict[str, Any]) -> str:
        return self.title if isinstance(self.title, str) else self.title(**arguments)


KINDS: dict[str, Kind] = {}
PERIODIC: list[Callable[[], None]] = []


def task(
    title: str | Callable[..., str], name: str = "", **options: Any
) -> Callable[[Handler], Handler]:
    """Register a handler as a kind of job. `options` are fields of `Kind`.

    The name, by default the function's, is stored in job rows, so changing it needs a migration.
    """

    def register(handler: Handler) -> Handler:
        KINDS[name or handler.__name__] = Kind(title, handler, **options)
        return handler

    return register


def periodic(enqueue_due: Callable[[], None]) -> Callable[[], None]:
    """Register a quick function that enqueues what is due. Every worker calls it each minute."""
    PERIODIC.append(enqueue_due)
    return enqueue_due


def run_schedule() -> None:
    for enqueue_due in PERIODIC:
        enqueue_due()
