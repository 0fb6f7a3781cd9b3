"""Assesses sessions together, for what shows only between them: a shared working tree, or a blind restart."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from muse_exporter.assess.acknowledged import with_alerts
from muse_exporter.assess.alerts import alerts_of
from muse_exporter.assess.declared import Job, assess_job
from muse_exporter.assess.repeats import cut_off_attempts, repeated_programs
from muse_exporter.assess.session import Observation, assess
from muse_exporter.assess.subject import Subject
from muse_exporter.model.effects import EffectAttempt
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import State


def assess_one(subject: Subject, now: float) -> SessionReport:
    """Judges a session or a job by itself."""
    return _alerted(subject, _report(subject, now), now)


def assess_all(subjects: Iterable[Subject], now: float) -> list[SessionReport]:
    """Most urgent first."""
    fleet = Fleet()
    for subject in subjects:
        fleet.add(subject, _report(subject, now))
    return sorted((fleet.report(session_id, now) for session_id in fleet.members), key=lambda report: report.urgency)


def assess_beside(observation: Observation, others: Iterable[Observation], now: float) -> SessionReport:
    """Judges one session as `assess_all` would, at the cost of only those in its working tree."""
    session_id, tree, fleet = observation.log.session_id, _tree_of(observation), Fleet()
    for other in others if tree else ():
        if _tree_of(other) == tree and other.log.session_id != session_id:
            fleet.add(other, _report(other, now))
    fleet.add(observation, _report(observation, now))
    return fleet.report(session_id, now)


@dataclass
class _Tree:
    """The sessions that have written or acted in one working tree, by their ids."""

    effects: dict[str, Sequence[EffectAttempt]] = field(default_factory=dict)
    writers: list[str] = field(default_factory=list)
    """Sorted."""
    cut_off: dict[str, list[EffectAttempt]] = field(default_factory=dict)

    def update(self, session_id: str, log: Snapshot | None, report: SessionReport) -> set[str]:
        """Enters a session, or without a log takes it out. Returns the ids of the others whose reports this alters."""
        concerned, was_cut_off = set[str](), self.cut_off.pop(session_id, [])
        if (is_writing := log is not None and _is_writing(log, report)) != (session_id in self.writers):
            if is_writing:
                insort(self.writers, session_id)
            else:
                self.writers.remove(session_id)
            concerned.update(self.writers)
        if log is None:
            del self.effects[session_id]
        else:
            self.effects[session_id] = log.effects
        if cut_off := cut_off_attempts(log.effects if log else (), report.state):
            self.cut_off[session_id] = cut_off
        if cut_off != was_cut_off:
            identities = {attempt.effect.identity for attempt in (*cut_off, *was_cut_off)}
            tried = ((other, attempt) for other, attempts in self.effects.items() for attempt in attempts)
            concerned |= {other for other, attempt in tried if attempt.effect.identity in identities}
        return concerned

    def writers_beside(self, session_id: str) -> tuple[str, ...]:
        """Empty unless the session is writing too."""
        at = bisect_left(self.writers, session_id)
        return (*self.writers[:at], *self.writers[at + 1 :]) if self.writers[at : at + 1] == [session_id] else ()


class _Member(NamedTuple):
    subject: Subject
    alone: SessionReport
    tree: str | None


class Fleet:
    """Keeps what sessions mean for each other, so that one can be judged again without the rest.

    `add` and `remove` return the ids of the reports that they make out of date.
    """

    def __init__(self) -> None:
        self.members: dict[str, _Member] = {}
        self._trees: defaultdict[str, _Tree] = defaultdict(_Tree)

    def add(self, subject: Subject, report: SessionReport) -> set[str]:
        """Takes a subject as it was judged by itself."""
        session_id, tree, earlier = report.session_id, _tree_of(subject), self.members.get(report.session_id)
        concerned = self.remove(session_id) if earlier and earlier.tree != tree else {session_id}
        self.members[session_id] = _Member(subject, report, tree)
        if tree and isinstance(subject, Observation):
            concerned |= self._trees[tree].update(session_id, subject.log, report)
        return concerned

    def remove(self, session_id: str) -> set[str]:
        _, report, tree = self.members.pop(session_id)
        concerned = self._trees[tree].update(session_id, None, report) if tree else set()
        if tree and not self._trees[tree].effects:
            del self._trees[tree]
        return {session_id, *concerned}

    def report(self, session_id: str, now: float) -> SessionReport:
        """A member's report as of when it was added, with its neighbours and its alerts."""
        subject, report, tree_name = self.members[session_id]
        if tree_name is None:
            return _alerted(subject, report, now)
        tree = self._trees[tree_name]
        effects = tree.effects[session_id]
        others = tree.writers_beside(session_id)
        elsewhere = [each for other, cut in tree.cut_off.items() if effects and other != session_id for each in cut]
        if others or elsewhere:
            repeated = repeated_programs(effects, elsewhere) if elsewhere else report.repeated_effects
            report = replace(report, shares_workspace_with=others, repeated_effects=repeated)
        return _alerted(subject, report, now, elsewhere)


def _tree_of(subject: Subject) -> str | None:
    if isinstance(subject, Job) or not (subject.log.workspace and (subject.log.effects or subject.log.wrote_at)):
        return None
    return subject.evidence.git.root if subject.evidence.git else subject.log.workspace


def _report(subject: Subject, now: float) -> SessionReport:
    return assess_job(subject, now) if isinstance(subject, Job) else assess(subject, now)


def _alerted(
    subject: Subject, report: SessionReport, now: float, elsewhere: Iterable[EffectAttempt] = ()
) -> SessionReport:
    return with_alerts(subject, report, alerts_of(subject, report, now, elsewhere), now)


def _is_writing(log: Snapshot, report: SessionReport) -> bool:
    is_at_work = report.work_open and report.state in (State.RUNNING, State.BLOCKED)
    return is_at_work and log.run is not None and (log.wrote_at or 0) >= log.run.started_at
