"""What CI says about the commit that a session pushed."""

from enum import StrEnum
from typing import NamedTuple

WAITING_PROGRAMS = ("gh run watch", "gh pr checks")
"""Commands that wait for CI, by themselves or because the agent polls with them."""


class CiState(StrEnum):
    """The verdict of all checks together."""

    PASSING = "passing"
    FAILING = "failing"
    PENDING = "pending"
    NONE = "none"
    """No check has reported on the commit."""
    UNKNOWN = "unknown"
    """The checks cannot be read, or ended without a verdict."""


class Ci(NamedTuple):
    """CI for one commit. As a string it reads `failing at 4d2e9f1`."""

    state: CiState
    sha: str
    url: str | None = None
    """The page of a check that is in that state."""

    @property
    def is_failing(self) -> bool:
        return self.state is CiState.FAILING

    def __str__(self) -> str:
        return f"{self.state} at {self.sha[:7]}"


def is_pending(ci: Ci | None) -> bool:
    return ci is not None and ci.state is CiState.PENDING
