"""Keeps the garbage collector away from imported modules, whose objects last as long as the process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Collects nothing during the block, and never walks what it made."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
