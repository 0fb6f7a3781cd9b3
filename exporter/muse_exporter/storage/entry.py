"""What the ledger is told about a session, and the interface through which it passes that on to an output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Call, Step
from muse_exporter.model.transition import Transition
from muse_exporter.storage.read_batch import ReadBatch


class Silence(NamedTuple):
    """An open run that has turned STALE_UNKNOWN."""

    run_id: str
    since: float
    stale_at: float
    open_calls: list[Call]

    @property
    def key(self) -> str:
        return f"{self.run_id}/silence/{self.since:.6f}"


@dataclass(frozen=True, slots=True)
class Entry:
    """News of one session. Every output accounts for all of it, or none accounts for any."""

    session_id: str
    has_real_times: bool = True
    batch: ReadBatch = field(default_factory=ReadBatch)
    abandoned: Sequence[Step] = ()
    """Steps that no record will close. Outputs see each once, even if a record closes it after all."""
    silence: Silence | None = None
    """Outputs see each silence once."""
    report: SessionReport | None = None
    """Given at each review, whether or not anything changed."""
    transition: Transition | None = None
    lane: str = ""
    """Given with a batch."""
    priced_model: str | None = None
    """With a batch, the session's model if it has a price."""
    fault: Literal["session", "state"] | None = None
    """Where the exporter's own work went wrong."""


class LedgerOutput(Protocol):
    """Turns entries into something that leaves the exporter. The ledger calls it from the tracker's thread."""

    def stage(self, entry: Entry) -> Callable[[], None]:
        """Does the work that can fail, and keeps none of it. Returns the function that keeps it, which cannot fail."""

    @property
    def has_unsaved(self) -> bool:
        """Whether there is anything to write."""

    def write(self, now: float) -> None:
        """Writes what it has kept, inside the ledger's transaction, which may yet be rolled back."""

    def mark_saved(self) -> None:
        """Lets go of what it wrote, since the transaction was committed."""
