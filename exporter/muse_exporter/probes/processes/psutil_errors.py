"""What psutil raises about a single process, and a way to ask past it."""

from collections.abc import Callable
from typing import TypeVar

import psutil

T = TypeVar("T")

PSUTIL_ERRORS = (psutil.Error, OSError, SystemError, RuntimeError)
"""On macOS, `environ` and `cmdline` can raise SystemError, and `open_files` RuntimeError."""


def ask(question: Callable[[], T]) -> T | None:
    """Asks one thing about a process, so that a refusal, which gives None, does not cost the other answers."""
    try:
        return question()
    except PSUTIL_ERRORS:
        return None
