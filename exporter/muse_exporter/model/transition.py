"""A change of state as a value, so that whatever tells people about it has nothing to judge."""

from dataclasses import dataclass

from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import BlockerKind, State


@dataclass(frozen=True, slots=True)
class Standing:
    """The part of a report whose change is a transition. It is stored as JSON, so a new field needs a default."""

    state: State
    run_id: str | None = None
    blocker_kinds: frozenset[BlockerKind] = frozenset()
    acknowledged: bool = False

    @classmethod
    def of(cls, report: SessionReport) -> "Standing":
        kinds = frozenset(blocker.kind for blocker in report.blockers)
        return cls(report.state, report.run_id, kinds, report.acknowledged)


@dataclass(frozen=True, slots=True)
class Transition:
    """A session's standing changed. None stands for a session that is not listed."""

    session_id: str
    at: float
    """When the change was noticed."""
    before: Standing | None
    after: Standing | None
