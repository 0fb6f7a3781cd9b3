"""Assesses sessions together, for what shows only between them: a shared working tree, or a blind restart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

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

_Member = tuple[Observation, SessionReport]


def assess_one(subject: Subject, now: float) -> SessionReport:
    """Judges a session or a job by itself."""
    return _alerted(subject, _report(subject, now), now)


def assess_all(subjects: Iterable[Subject], now: float) -> list[SessionReport]:
    """Most urgent first."""
    reports = []
    by_tree: defaultdict[str, list[_Member]] = defaultdict(list)
    for subject in subjects:
        report = _report(subject, now)
        if isinstance(subject, Observation) and subject.log.workspace and (subject.log.effects or subject.log.wrote_at):
            git = subject.evidence.git
            by_tree[git.root if git else subject.log.workspace].append((subject, report))
        else:
            reports.append(_alerted(subject, report, now))
    for members in by_tree.values():
        reports += _with_neighbours(members, now)
    return sorted(reports, key=lambda report: report.urgency)


def _report(subject: Subject, now: float) -> SessionReport:
    return assess_job(subject, now) if isinstance(subject, Job) else assess(subject, now)


def _alerted(
    subject: Subject, report: SessionReport, now: float, elsewhere: Iterable[EffectAttempt] = ()
) -> SessionReport:
    return with_alerts(subject, report, alerts_of(subject, report, now, elsewhere), now)


def _with_neighbours(members: list[_Member], now: float) -> Iterable[SessionReport]:
    writers = [report.session_id for each, report in members if _is_writing(each.log, report)]
    cut_off = [
        (each, attempt) for each, report in members for attempt in cut_off_attempts(each.log.effects, report.state)
    ]
    for observation, alone in members:
        effects, report = observation.log.effects, alone
        others = tuple(name for name in writers if name != report.session_id) if report.session_id in writers else ()
        elsewhere = [attempt for other, attempt in cut_off if effects and other is not observation]
        if others or elsewhere:
            report = replace(
                alone, shares_workspace_with=others, repeated_effects=repeated_programs(effects, elsewhere)
            )
        yield _alerted(observation, report, now, elsewhere)


def _is_writing(log: Snapshot, report: SessionReport) -> bool:
    is_at_work = report.work_open and report.state in (State.RUNNING, State.BLOCKED)
    return is_at_work and log.run is not None and (log.wrote_at or 0) >= log.run.started_at
