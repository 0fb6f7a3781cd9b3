"""Finds the files that ship beside the code: the compose stack, the alert rules and their runbooks."""

from pathlib import Path

PACKAGE = Path(__file__).parent
BUNDLE = "_stack"


def bundle_root() -> Path:
    """The wheel's copy of them, or else the repository."""
    return PACKAGE / BUNDLE if (PACKAGE / BUNDLE).is_dir() else PACKAGE.parents[1]
