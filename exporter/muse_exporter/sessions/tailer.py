"""One pass over the store, made again and again. It ends by publishing an immutable picture for other threads."""

import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from muse_exporter.assess.declared import Job, assess_job
from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.fleet import Subject
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.prometheus.counting import ERRORS
from muse_exporter.outputs.prometheus.health import Health
from muse_exporter.probes.git import GitWatcher
from muse_exporter.service.ledger import Ledger
from muse_exporter.sessions.duplicates import is_stray, problems_of_copy, worker_ids
from muse_exporter.sessions.evidence_collector import EvidenceCollector, workspace_path
from muse_exporter.sessions.followed import Followed, is_retained
from muse_exporter.sessions.roster import Roster
from muse_exporter.sessions.session_logs import fault_in
from muse_exporter.settings import Settings

logger = logging.getLogger(__name__)

_ROUND_EVERY = 1.0
_MAX_PROBLEMS = 1000


class Published(NamedTuple):
    subjects: tuple[Subject, ...] = ()
    paths: dict[str, str] = {}  # noqa: RUF012 (never changed)
    """Each followed session's log, by its id."""
    problems: tuple[Problem, ...] = ()
    health: Health = Health()


class Tailer:
    """Logs are read at every pass; evidence is gathered in a round about once a second."""

    def __init__(self, settings: Settings, ledger: Ledger, clock: Callable[[], float]) -> None:
        self.picture = Published()
        self.is_ready = False
        self.ledger = ledger
        self._settings, self._clock = settings, clock
        self._git = GitWatcher()
        self._witness = EvidenceCollector(settings, self._git.observe)
        self._witness.begin_round(clock())
        self._roster = Roster(settings, ledger, self._witness.processes)
        self._jobs: list[Job] = []
        self._faults: dict[str, Problem] = {}
        self._round_at = -math.inf
        self._missing_roots: list[str] = []

    def poll(self) -> bool:
        """Makes one pass, and returns whether it has read all that there is."""
        now = self._clock()
        is_round = abs(now - self._round_at) >= _ROUND_EVERY
        answers_changed = is_round and self.ledger.reload_answers()
        self._roster.admit(now)
        sessions = [session for session in self._roster if is_round or session.is_lively(now)]
        changed, needing_evidence = False, []
        for session in sessions:
            with self._isolated(session):
                if session.read(now) or answers_changed or session.snapshot is None:
                    changed = True
                    needing_evidence += [session] if self._take_in(session, answers_changed) else []
        is_caught_up = all(session.logs.is_caught_up or session.logs.path in self._faults for session in sessions)
        becomes_ready = is_caught_up and not self.is_ready
        if is_round or becomes_ready:
            self._round(needing_evidence)
        elif needing_evidence:
            self._review(needing_evidence)
        if becomes_ready:
            self._mark_history()
        self.ledger.commit(now, at_once=becomes_ready)
        if is_round or changed or becomes_ready:
            self._publish(with_problems=is_round or becomes_ready)
        self.is_ready |= becomes_ready
        return is_caught_up

    def close(self) -> None:
        self.ledger.commit(self._clock(), at_once=True)
        self._roster.dormant.close()
        self._git.close()

    def _take_in(self, session: Followed, answers_changed: bool) -> bool:
        if self._roster.original_of(session) is not session:
            session.logs.take_news()
            return False
        session.account()
        return session.refresh(answers_changed=answers_changed)

    def _mark_history(self) -> None:
        for session in self._originals():
            for log in session.logs:
                log.mark_as_history()
            session.account()

    def _round(self, also: list[Followed]) -> None:
        now = self._round_at = self._clock()
        self._review([session for session in self._originals() if session in also or session.is_due_for_review(now)])
        self._jobs = list(self._retained_jobs(now))
        for session in self._roster:
            if self._has_left(session, now):
                if self._roster.original_of(session) is session:
                    self._witness.forget(session.logs.session_id)
                self._roster.retire(session)
                self._faults.pop(session.logs.path, None)
        self._report_missing_roots()

    def _review(self, sessions: list[Followed]) -> None:
        now = self._clock()  # after the logs were read, so that no record is newer than the look at its process
        self._witness.begin_round(now)
        self._witness.introduce(session.snapshot for session in self._roster if session.snapshot)
        for session in sessions:
            with self._isolated(session):
                session.review(self._witness, now)

    def _has_left(self, session: Followed, now: float) -> bool:
        logs = session.logs
        if isinstance(logs.main.error, FileNotFoundError):
            return not self._roster.catalog.is_out_of_reach(logs.path)
        if logs.main.error is not None or not logs.is_caught_up:
            return False
        if session.report is None:  # it holds no record, or it is a copy
            return now - logs.main.lines.stamp.modified_at > self._settings.retain
        is_current = session.observation is not None and session.observation.log.active_at <= session.report.active_at
        return is_current and not is_retained(session.report, self._settings.retain, now)

    def _retained_jobs(self, now: float) -> Iterator[Job]:
        first_start = self.ledger.horizon.first_start
        for job in self._witness.jobs(self.ledger.answers, now):
            job = job._replace(acknowledgement=job.acknowledgement or acknowledgement_as_history(job, first_start))
            if is_retained(assess_job(job, now), self._settings.retain, now):
                yield job

    def _originals(self) -> list[Followed]:
        return [session for session in self._roster if self._roster.original_of(session) is session]

    def _publish(self, *, with_problems: bool) -> None:
        observed = [(session, session.observation) for session in self._roster if session.observation]
        children = worker_ids(session.logs for session, _ in observed)
        subjects: list[tuple[SessionReport, Subject]] = [
            (session.report, observation)
            for session, observation in observed
            if session.report and not is_stray(observation.log, children)
        ]
        subjects += ((assess_job(job, self._round_at), job) for job in self._jobs)
        if omitted := max(0, len(subjects) - self._settings.max_sessions):
            subjects = sorted(subjects, key=lambda pair: pair[0].urgency)[:-omitted]
        problems = tuple(self._problems()[:_MAX_PROBLEMS]) if with_problems else self.picture.problems
        health = Health(
            lag_bytes=sum(session.logs.unread for session in self._roster if not session.logs.is_caught_up),
            visible_evidence=self._visible_evidence() if with_problems else self.picture.health.visible_evidence,
            sessions={"exported": len(subjects), "omitted": omitted, "dormant": len(self._roster.dormant)},
            problems=len(problems),
            state_writable=self.ledger.failure is None,
        )
        if with_problems:
            self._log_new(problems)
        paths = {observation.log.session_id: session.logs.path for session, observation in observed}
        self.picture = Published(tuple(subject for _, subject in subjects), paths, problems, health)

    def _problems(self) -> list[Problem]:
        problems = [*self._faults.values(), *self._roster.catalog.problems.values(), *self._witness.progress.problems]
        for session in self._roster:
            original = self._roster.original_of(session)
            problems += session.logs.problems if original is session else problems_of_copy(session.logs, original.logs)
        return problems

    def _log_new(self, problems: tuple[Problem, ...]) -> None:
        if problems != self.picture.problems:
            known = set(self.picture.problems)
            for problem in [problem for problem in problems if problem not in known][:20]:
                logger.warning("%s", problem)

    def _visible_evidence(self) -> dict[str, bool]:
        at_work = (session.snapshot for session in self._roster if session.snapshot and session.snapshot.work_open)
        workspaces = {workspace for snapshot in at_work if (workspace := workspace_path(snapshot))}
        return {
            "store": not self._missing_roots,
            "process": self._witness.processes.can_see,
            "workspace": not workspaces or any(map(os.path.isdir, workspaces)),
            "git": self._git.available,
        }

    def _report_missing_roots(self) -> None:
        before, self._missing_roots = self._missing_roots, self._roster.catalog.missing_roots
        for root in self._roster.catalog.roots:
            if root in self._missing_roots and root not in before:
                logger.warning("%s does not exist yet; waiting for it", root)
            elif root in before and root not in self._missing_roots:
                logger.info("%s has appeared", root)

    @contextmanager
    def _isolated(self, session: Followed) -> Iterator[None]:
        """A fault in handling one session must not stop the others."""
        try:
            yield
        except Exception as error:
            path = session.logs.path
            if path not in self._faults:
                logger.exception("A fault in handling %s; please report it", path)
            self._faults[path] = fault_in(path, error)
            self.ledger.totals.add(ERRORS, "session")
