"""Makes the report on a range of time from the logs alone, for the command and for the server alike."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from muse_exporter.assess.fleet import assess_all
from muse_exporter.assess.session import Observation
from muse_exporter.assess.subject import Subject
from muse_exporter.errors import NotFoundError
from muse_exporter.model.account import Account, Period
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Problem, State
from muse_exporter.report_facts.chronicle import Chronicle
from muse_exporter.service.parallel import BULK_SLICE_BYTES, read_logs
from muse_exporter.sessions.duplicates import waits_in, worker_ids
from muse_exporter.sessions.evidence_collector import AskCi
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.retention import may_be_active
from muse_exporter.sessions.session_logs import SessionLogs, fault_in
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.settings.since import parse_since
from muse_exporter.storage.ledger import Ledger, read_ledger
from muse_exporter.tail.catalog import FoundLog

_DEFAULT_SINCE = "12h"


class _Read(NamedTuple):
    """What one log gave. An unreadable one gives only problems."""

    problems: list[Problem]
    observation: Observation | None = None
    account: Account | None = None
    worker_ids: frozenset[str] = frozenset()


def start_of(since: str | None, session: str | None) -> float | None:
    """Where the range begins. Unless it is given, a report on one session has no bound."""
    if since is None:
        return parse_since(_DEFAULT_SINCE) if session is None else None
    return parse_since(since)


def read_period(
    settings: Settings, since: float | None, session: str | None = None, ask_ci: AskCi | None = None
) -> Period:
    """Reports on every session from `since` on, or on the one that an id, a part of one or a name stands for."""
    now, start = time.time(), -math.inf if since is None else since
    tracker = Tracker(settings, ledger := read_ledger(settings.state_dir))
    store = tracker.roster.store
    found = store.discover(now)
    # What needs a person is told even if it has not moved within the range.
    listed_since = min(math.inf if session else start, now - settings.retain)
    logs = [each for each in found if may_be_active(each, listed_since, tracker.collector.processes, now)]
    neighbours = [_glimpse(each, tracker.roster.rules) for each in logs]
    tracker.collector.introduce(neighbours)
    tracker.read_jobs()
    if session is not None:
        if (match := store.find(session, tracker.jobs)) is None:
            raise NotFoundError(f"no session matches {session!r} in {', '.join(store.catalog.roots)}")
        own = [each for each in found if each.path == match.path]
        # A push that is repeated in another session shows only beside that one.
        here = {_glimpse(each, tracker.roster.rules).workspace for each in own}
        nearby = (each for each, seen in zip(logs, neighbours, strict=True) if seen.workspace in here)
        logs, session = [*own, *(each for each in nearby if each not in own)], match.session_id
    problems = tracker.problems()
    reads = _originals(read_logs(logs, partial(_Reader, settings, ledger, start, now, neighbours)), problems)
    reports = assess_all([*_sessions(reads, ask_ci), *tracker.jobs.values()], time.time())
    reports = [each for each in reports if session in (None, each.session_id)]
    known = {name: read.account for name, read in reads.items() if read.account}
    accounts = [replace(known.get(each.session_id, Account(report=each)), report=each) for each in reports]
    in_range = [each for each in accounts if _is_in_range(each, start) or (session and since is None)]
    waiting = [each for each in reports if each.needs_person and (session or _is_listed(each, listed_since))]
    return Period(since, now, waiting, in_range, problems)


def _is_listed(report: SessionReport, since: float) -> bool:
    return report.active_at >= since or report.is_alive_at_work


def _is_in_range(account: Account, since: float) -> bool:
    """Whether it did anything, or waited for someone, within the range."""
    report = account.report
    is_waiting = report.state is State.BLOCKED and report.needs_person
    return bool(account.by_model) or (report.state is not State.IDLE and (_is_listed(report, since) or is_waiting))


def _glimpse(found: FoundLog, rules: Rules) -> Snapshot:
    """Enough of a session to tell whose a progress record is, which goes by workspace and last activity."""
    logs = SessionLogs(found.path, rules, count_tokens=False)
    logs.read_until(lambda: logs.family.main.facts.workspace)
    return replace(logs.snapshot({}), heartbeat_at=found.stamp.modified_at)


def _originals(reads: Iterable[_Read], problems: list[Problem]) -> dict[str, _Read]:
    """The first log of each session, by its id. Their problems are added to `problems`."""
    originals: dict[str, _Read] = {}
    for read in reads:
        if read.observation is None or originals.setdefault(read.observation.log.session_id, read) is read:
            problems += read.problems
    return originals


def _sessions(reads: dict[str, _Read], ask_ci: AskCi | None) -> Iterator[Subject]:
    """Leaves out the stray logs of workers, and gives their waits to the parent."""
    observations = {name: read.observation for name, read in reads.items() if read.observation}
    workers = {name for read in reads.values() for name in read.worker_ids}
    for name, observation in observations.items():
        if name not in workers:
            log, evidence = observation.log, observation.evidence
            evidence = replace(evidence, ci=ask_ci(log, evidence)) if ask_ci else evidence
            waits = waits_in(observations[each].log for each in log.worker_ids if each in observations)
            yield observation._replace(log=replace(log, blockers=log.blockers + waits), evidence=evidence)


class _Reader:
    """Reads one session after another, and keeps nothing of one but its account."""

    def __init__(self, settings: Settings, ledger: Ledger, since: float, now: float, beside: list[Snapshot]) -> None:
        self._tracker, self._beside = Tracker(settings, ledger), beside
        patience = min(lane.stale_after for lane in (settings.default_lane, *settings.lanes))
        self._chronicle = partial(Chronicle, rules=self._tracker.roster.rules, since=since, now=now, patience=patience)

    def __call__(self, paths: list[str]) -> Iterator[_Read]:
        for path in paths:
            try:
                yield self._read(self._chronicle(path))
            except Exception as error:  # one session must not stop the others
                yield _Read([fault_in(path, error)])

    def _read(self, logs: Chronicle) -> _Read:
        tracker = self._tracker
        logs.read_to_end(BULK_SLICE_BYTES)
        if logs.main.reader.log_id is None:
            return _Read(logs.problems)
        session = tracker.roster.follow_named(logs)
        try:
            tracker.catch_up(self._beside)
        finally:
            tracker.roster.drop(session)
        if session.observation is None or session.report is None:
            return _Read([fault_in(logs.path, RuntimeError())])
        answers = tracker.ledger.answers.call_answers.get(logs.session_id, {})
        account = logs.account(session.observation, session.report, answers)
        return _Read(logs.problems, session.observation, account, frozenset(worker_ids([logs])))
