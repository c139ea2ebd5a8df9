"""Jobs and the workers that run them. The queue only carries a job's id; its state lives here."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

WORKER_SILENCE = timedelta(minutes=2)
STALL = timedelta(hours=1)
STOPPING = timedelta(seconds=30)
RECENT = timedelta(days=7)
HISTORY_LENGTH = 50
LONGEST_DELAY = timedelta(minutes=10)


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=Job.ACTIVE_STATES)

    def running(self) -> "JobQuerySet":
        return self.filter(state=Job.State.RUNNING)

    def ready(self) -> "JobQuerySet":
        """Queued jobs that could start now, in the order in which they should."""
        taken_locks = Job.objects.running().values("lock")
        now = timezone.now()
        # A time further ahead than any delay was set by a wrong clock.
        is_delayed = models.Q(not_before__gt=now, not_before__lt=now + 2 * LONGEST_DELAY)
        due = self.filter(~is_delayed, state=Job.State.QUEUED)
        return due.exclude(lock__in=taken_locks).order_by("-priority", "pk")

    def awaiting_release(self) -> "JobQuerySet":
        """Cancelled, but not yet released by the thread that ran them."""
        return self.filter(state=Job.State.CANCELLED).exclude(holder="")

    def stalled(self) -> "JobQuerySet":
        return self.running().filter(progressed_at__lt=timezone.now() - STALL)

    def top_level(self) -> "JobQuerySet":
        return self.filter(parent=None)

    def concluded(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.DONE, Job.State.FAILED])

    def recent_failures(self) -> "JobQuerySet":
        """The last week's failures that are not dismissed and are their job's latest outcome."""
        later = Job.objects.concluded().filter(
            lock=models.OuterRef("lock"), kind=models.OuterRef("kind"), pk__gt=models.OuterRef("pk")
        )
        failed = self.top_level().filter(state=Job.State.FAILED, is_dismissed=False)
        return failed.filter(~models.Exists(later), finished_at__gt=timezone.now() - RECENT)


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE_STATES = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    title = models.TextField()
    queue = models.CharField(max_length=20)
    priority = models.SmallIntegerField(default=0)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    follow_up = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    # Set while a repeated request should join this job; the database keeps it to one.
    request_key = models.CharField(max_length=64, null=True, unique=True)  # noqa: DJ001
    # Of the jobs with one lock, at most one runs at a time.
    lock = models.CharField(max_length=64)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(null=True)
    # Set by a handler that had to leave some of the work. Its result says which.
    is_incomplete = models.BooleanField(default=False)
    # What an attempt leaves for the next, should it be interrupted.
    checkpoint = models.JSONField(null=True)
    error = models.TextField(blank=True)
    # Staff know of its failure, or are told of it in another place.
    is_dismissed = models.BooleanField(default=False)
    history = models.JSONField(default=list)

    # The lease. Only the holder of the latest attempt may store results.
    attempts = models.PositiveIntegerField(default=0)
    deaths = models.PositiveIntegerField(default=0)
    holder = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    progressed_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "queue"]), models.Index(fields=["lock"])]
        constraints = [
            models.UniqueConstraint(
                fields=["lock"], condition=models.Q(state="running"), name="one_running_job_a_lock"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE_STATES

    @property
    def current(self) -> "Job":
        """For whoever asked for it, a job is not over until its follow-up is."""
        return self.follow_up.current if self.state == self.State.DONE and self.follow_up else self

    @property
    def is_stopping(self) -> bool:
        """Just cancelled, and its last step may still store something."""
        if self.state != self.State.CANCELLED or not self.holder or self.finished_at is None:
            return False
        return abs(timezone.now() - self.finished_at) < STOPPING

    @property
    def is_stalled(self) -> bool:
        if self.state != self.State.RUNNING or self.progressed_at is None:
            return False
        return self.progressed_at < timezone.now() - STALL

    @property
    def percent(self) -> int | None:
        """How far the current stage is, if its size is known."""
        return min(100, 100 * self.done // self.total) if self.total else None

    def note(self, event: str) -> None:
        """Add a line to the history. The caller saves."""
        entry = {"at": f"{timezone.now():%Y-%m-%d %H:%M:%S}", "event": event}
        self.history = [*self.history, entry][-HISTORY_LENGTH:]


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=timezone.now() - WORKER_SILENCE)


class Worker(models.Model):
    """A process at work on a queue, as it last reported."""

    id = models.CharField(max_length=60, primary_key=True)
    process = models.CharField(max_length=32, default="")
    name = models.TextField()
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()
    scheduled_at = models.DateTimeField(null=True)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
