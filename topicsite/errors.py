class UserError(Exception):
    """A failure that the user can act on, told in one sentence and without a traceback."""
