"""A thread's brief: the views that recur, and shortlists of comments worth an editor's time."""
