"""What can go wrong with a source. Each message is a sentence for the outlet's report."""


class ScrapeError(Exception):
    """A page, listing or thread could not be read.

    Messages hold no query string, so that they can be stored and shown without leaking a key.
    """

    def __init__(self, message: str, *, temporary: bool = False) -> None:
        super().__init__(message)
        self.temporary = temporary


class RefusedAddressError(ScrapeError):
    """The address is not one that may be fetched."""


class HostUnavailableError(ScrapeError):
    """The whole host is out of reach for now, so its other pages need not be tried."""

    def __init__(self, message: str) -> None:
        super().__init__(message, temporary=True)


class RedirectError(ScrapeError):
    """Redirects lead nowhere."""


class NotTextError(ScrapeError):
    """The address holds audio, video, a picture or a document."""


class StoppedError(Exception):
    """The caller stopped the fetcher. Not a `ScrapeError`: it says nothing about the source."""
