"""Background work: the queue, the workers, the schedule and recovery."""
