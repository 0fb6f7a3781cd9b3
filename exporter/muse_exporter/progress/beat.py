"""One heartbeat, and how it changes a record."""

from dataclasses import dataclass, replace
from typing import Any

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import State, TestCounts
from muse_exporter.progress.record_format.codec import MAX_ITEMS, is_blank
from muse_exporter.progress.record_format.values import parse_phase
from muse_exporter.progress.redaction import redacted_item

_ENDED = frozenset({State.COMPLETED, State.FAILED, State.CANCELLED, State.INTERRUPTED})


@dataclass(frozen=True, kw_only=True)
class Beat:
    """An update to a progress record. What is None stays as it was, and what is empty is cleared."""

    at: float
    state: State | None = None
    phase: str | None = None
    working_on: str | None = None
    tests: TestCounts | None = None
    clears_tests: bool = False
    blockers: tuple[str, ...] | None = None
    completed: tuple[str, ...] = ()
    remaining: tuple[str, ...] | None = None
    next_checkpoint: str | None = None
    pr: str | None = None
    material_change: bool = False

    def apply(self, record: ProgressRecord) -> ProgressRecord:
        """Returns `record` with this update. A record that had ended starts afresh."""
        if record.state in _ENDED and self.state not in _ENDED and self.at >= record.heartbeat_at:
            record = ProgressRecord(self.at, run_id=record.run_id, started_at=self.at)  # the job runs again
        return replace(
            record,
            heartbeat_at=max(self.at, record.heartbeat_at),
            material_change_at=self.at if self.material_change else record.material_change_at,
            **self._activity(),
            **self._tests(record),
            **self._milestones(record),
            **self._blockers(record),
        )

    def _activity(self) -> dict[str, Any]:
        texts = {"working_on": self.working_on, "next_checkpoint": self.next_checkpoint, "pr": self.pr}
        changes: dict[str, Any] = {name: text for name, text in texts.items() if text is not None}
        if self.phase is not None:
            changes["phase"] = parse_phase(self.phase.strip())
        if self.phase is not None or self.working_on is not None:
            changes["phase_at"] = self.at
        return changes

    def _tests(self, record: ProgressRecord) -> dict[str, Any]:
        if self.tests is None:
            return {"tests": None, "tests_at": None} if self.clears_tests else {}
        return {} if self.tests == record.tests else {"tests": self.tests, "tests_at": self.at}

    def _milestones(self, record: ProgressRecord) -> dict[str, Any]:
        reached = _items("completedMilestones", self.completed)
        ahead = _items("remainingMilestones", self.remaining or ())
        completed = dict.fromkeys((*(item for item in record.completed_milestones if item not in ahead), *reached))
        remaining = record.remaining_milestones if self.remaining is None else ahead
        return {
            "completed_milestones": tuple(completed)[-MAX_ITEMS:],
            "remaining_milestones": tuple(item for item in remaining if item not in reached),
        }

    def _blockers(self, record: ProgressRecord) -> dict[str, Any]:
        blockers = record.blockers if self.blockers is None else _items("blockers", self.blockers)
        implied = record.state if self.blockers is None else State.BLOCKED if blockers else None
        state = self.state or implied or State.RUNNING
        if state in _ENDED and self.blockers is None:
            blockers = ()
        if not blockers and state is not State.BLOCKED:
            return {"state": state, "blockers": (), "blockers_at": None, "blocked_since": None}
        since = record.blocked_since if set(blockers) <= set(record.blockers) else None
        declared_at = self.at if self.blockers or self.state is State.BLOCKED else record.blockers_at
        return {"state": state, "blockers": blockers, "blockers_at": declared_at, "blocked_since": since or self.at}


def _items(key: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    """The items as they will be stored, to be compared with those that are."""
    return tuple(dict.fromkeys(redacted_item(key, text) for text in texts[:MAX_ITEMS] if not is_blank(key, text)))
