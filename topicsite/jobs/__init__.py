"""Background work: the queue, the schedule, progress and recovery."""
