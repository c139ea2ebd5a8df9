class UserError(Exception):
    """A failure that the user can act on, told in one sentence and without a traceback."""


class Busy(UserError):
    """The same request will do once others have finished."""
