"""Errors that a person can act on. The command line prints them as one line, without a traceback."""


class ExporterError(Exception):
    """The job cannot be done, and the message says why."""

    exit_code = 1


class UsageError(ExporterError):
    """A flag, setting, path or session name is wrong."""

    exit_code = 2


class NotFoundError(UsageError):
    """No session or call has that name."""


class RefusedError(ExporterError):
    """What a person decided about has been settled, withdrawn or replaced. The message says which, in raw text."""
