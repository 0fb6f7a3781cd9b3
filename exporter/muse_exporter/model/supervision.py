"""What `run` knows of its own child, which no log says."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # a report holds this value
    from muse_exporter.model.report import SessionReport


class Supervision(NamedTuple):
    """How a session's process was stopped, if it was."""

    is_over: bool = False
    """The command has exited, or is not waited for any longer."""
    stopped_at: float | None = None
    """When its job was cancelled, or `run` gave up on a wait."""
    given_up_on: "SessionReport | None" = None
    """The blocked session for which `run` ended the command, as it stood then."""

    @property
    def was_cancelled(self) -> bool:
        return self.stopped_at is not None and not self.given_up_on
