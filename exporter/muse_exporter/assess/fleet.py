"""Assesses sessions together, for what shows only between them: a shared working tree, or a blind restart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from muse_exporter.assess.declared import Job, assess_job
from muse_exporter.assess.repeats import cut_off_attempts, repeated_programs
from muse_exporter.assess.session import Observation, assess
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import State

Subject = Observation | Job
_Member = tuple[Snapshot, SessionReport]


def assess_one(subject: Subject, now: float) -> SessionReport:
    return assess_job(subject, now) if isinstance(subject, Job) else assess(subject, now)


def assess_all(subjects: Iterable[Subject], now: float) -> list[SessionReport]:
    """Most urgent first."""
    reports = []
    by_tree: defaultdict[str, list[_Member]] = defaultdict(list)
    for subject in subjects:
        report = assess_one(subject, now)
        if isinstance(subject, Observation) and subject.log.workspace and (subject.log.effects or subject.log.wrote_at):
            git = subject.evidence.git
            by_tree[git.root if git else subject.log.workspace].append((subject.log, report))
        else:
            reports.append(report)
    for members in by_tree.values():
        reports += _with_neighbours(members)
    return sorted(reports, key=lambda report: report.urgency)


def _with_neighbours(members: list[_Member]) -> Iterable[SessionReport]:
    writers = [report.session_id for log, report in members if _is_writing(log, report)]
    cut_off = [(log, attempt) for log, report in members for attempt in cut_off_attempts(log.effects, report.state)]
    for log, report in members:
        others = tuple(name for name in writers if name != report.session_id) if report.session_id in writers else ()
        elsewhere = [attempt for other, attempt in cut_off if log.effects and other is not log]
        if others or elsewhere:
            repeated = repeated_programs(log.effects, elsewhere)
            yield replace(report, shares_workspace_with=others, repeated_effects=repeated)
        else:
            yield report


def _is_writing(log: Snapshot, report: SessionReport) -> bool:
    is_at_work = report.work_open and report.state in (State.RUNNING, State.BLOCKED)
    return is_at_work and log.run is not None and (log.wrote_at or 0) >= log.run.started_at
