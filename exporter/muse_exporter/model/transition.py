"""A change of state as a value, so that whatever tells people about it has nothing to judge."""

from dataclasses import dataclass

from muse_exporter.model.alerts import Severity
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import BlockerKind, State


@dataclass(frozen=True, slots=True)
class StandingAlert:
    """An alert without its time, which evidence can move while the incident stays the same."""

    name: str
    severity: Severity
    incident: str


@dataclass(frozen=True, slots=True)
class Standing:
    """The part of a report whose changes are kept on record. It is stored as JSON, so a new field needs a default."""

    state: State
    run_id: str | None = None
    blocker_kinds: frozenset[BlockerKind] = frozenset()
    acknowledged: bool = False
    alerts: tuple[StandingAlert, ...] = ()
    """Gravest first."""
    silenced: tuple[StandingAlert, ...] = ()

    @classmethod
    def of(cls, report: SessionReport) -> "Standing":
        kinds = frozenset(blocker.kind for blocker in report.blockers)
        alerts, silenced = (
            tuple(StandingAlert(alert.name, alert.severity, alert.incident) for alert in group)
            for group in (report.alerts, report.silenced)
        )
        return cls(report.state, report.run_id, kinds, report.acknowledged, alerts, silenced)


@dataclass(frozen=True, slots=True)
class Transition:
    """A session was judged anew. None stands for one that is not listed.

    The ledger commits those in which the standing changes. The others only bring outputs a fresher report.
    """

    session_id: str
    at: float
    """When the change was noticed."""
    before: Standing | None
    after: Standing | None
    report: SessionReport | None = None
    """The one that `after` was taken from. It is not stored."""
