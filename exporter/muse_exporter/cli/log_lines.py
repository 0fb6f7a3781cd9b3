"""The exporter's own log. It is redacted here, so code that logs may quote raw text."""

import logging

from muse_exporter.controls import without_ci_commands
from muse_exporter.views import safe

UNREDACTED = {"is_unredacted": True}
"""The `extra` of a line that hands the user a secret on purpose."""

_TRACEBACK_LIMIT = 20_000


class RedactingFormatter(logging.Formatter):
    """Redacts each message, which becomes one line, and its traceback. Neither can command a CI runner."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        if not getattr(record, "is_unredacted", False):
            record.message = safe.message(record.message)
        return super().formatMessage(record)

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info:
            record.exc_text = safe.lines(self.formatException(record.exc_info), _TRACEBACK_LIMIT)
        return without_ci_commands(super().format(record))


def log_to_stderr(layout: str = "%(message)s") -> None:
    """Sends every logger's warnings, a library's too, through the redactor."""
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(layout, "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler], force=True)
