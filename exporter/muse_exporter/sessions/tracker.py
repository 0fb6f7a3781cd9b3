"""Turns logs and evidence into judged sessions: for ever in `serve`, and once in a command."""

import logging
import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from muse_exporter.assess.declared import Job
from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.fleet import assess_all, assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.assess.subject import Subject
from muse_exporter.assess.transitions import transitions_since
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Liveness, Problem
from muse_exporter.probes.git import read_git
from muse_exporter.sessions.duplicates import problems_of_copy, worker_ids
from muse_exporter.sessions.evidence_collector import AskGit, EvidenceCollector
from muse_exporter.sessions.followed import Followed, Stage
from muse_exporter.sessions.retention import is_retained
from muse_exporter.sessions.roster import Roster
from muse_exporter.sessions.session_logs import fault_in
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.ledger import Ledger

logger = logging.getLogger(__name__)

_ROUND_EVERY = 1.0
_CPU_SAMPLE_SECONDS = 0.25


class Pass(NamedTuple):
    """What one call of `Tracker.poll` did."""

    is_caught_up: bool
    has_changed: bool
    was_round: bool


class Round(NamedTuple):
    """What the latest round found."""

    reports: Sequence[SessionReport]
    unread: Collection[str]
    """The ids of the sessions whose log is not judged yet, or cannot be read at present."""


class Tracker:
    """Reads the logs of the roster's sessions at every pass, and reviews their evidence in a round each second.

    Without `ask_git` it waits for git, once for each workspace.
    """

    def __init__(
        self, settings: Settings, ledger: Ledger, ask_git: AskGit | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        git_once = cache(read_git)
        self.ledger = ledger
        self.collector = EvidenceCollector(settings, ask_git or (lambda workspace, now: git_once(workspace)))
        self.collector.begin_round(clock())
        self.roster = Roster(settings, ledger, self.collector.processes)
        self.jobs: dict[str, Job] = {}
        """All that are known from a progress record alone, however old, as of the last `read_jobs`."""
        self.is_ready = False
        """Whether every log has been read to its end once."""
        self.latest_round: Round | None = None
        """None until it is ready."""
        self._retain, self._clock = settings.retain, clock
        self._retained_jobs: list[Job] = []
        self._read_faults: dict[str, Problem] = {}
        self._review_faults: dict[str, Problem] = {}
        self._round_at = -math.inf

    def poll(self, *, as_round: bool = False) -> Pass:
        """Makes one pass over the store: takes on new logs, reads a slice of each, and commits."""
        now = self._clock()
        is_round = as_round or abs(now - self._round_at) >= _ROUND_EVERY
        answers_changed = is_round and self.ledger.begin_round()
        self.roster.admit(now)
        sessions = [session for session in self.roster if is_round or session.is_lively(now)]
        has_changed = self._read(sessions, answers_changed=answers_changed)
        is_caught_up = not self._behind(sessions)
        becomes_ready = is_caught_up and not self.is_ready
        self.is_ready |= becomes_ready
        if is_round or becomes_ready:
            self._round()
        elif waiting := [session for session in sessions if session.stage is Stage.NEEDS_EVIDENCE]:
            self._review(waiting)
            has_changed = True
        if becomes_ready:
            self._mark_history()
        self.ledger.commit(now, at_once=becomes_ready)
        return Pass(is_caught_up, has_changed, is_round or becomes_ready)

    def catch_up(self, beside: Sequence[Snapshot] = ()) -> None:
        """Reads the roster's sessions to their end and reviews them, for a command that then exits.

        `beside` are sessions that another tracker follows, which may have the better claim to a progress record.
        """
        behind = list(self.roster)
        while behind:
            self._read(behind)
            behind = self._behind(behind)
        self._review(list(self.roster), beside)
        if computing := [each for each in self.roster if each.observation and _may_be_computing(each.observation)]:
            time.sleep(_CPU_SAMPLE_SECONDS)  # CPU use shows only between two samples
            self._review(computing, beside)

    def read_jobs(self) -> None:
        """Reads the `--progress` folders into `jobs`."""
        first_start = self.ledger.first_start
        self.jobs = {
            job.job_id: job._replace(
                acknowledgement=job.acknowledgement or acknowledgement_as_history(job, first_start)
            )
            for job in self.collector.jobs(self.ledger.answers, self._clock())
        }

    def observations(self) -> list[Observation]:
        """The sessions that have been judged, without the stray logs of their workers."""
        judged = [(each.logs, each.observation) for each in self.roster if each.observation and each.report]
        workers = worker_ids(logs for logs, _ in judged)
        return [observation for _, observation in judged if observation.log.session_id not in workers]

    def listed(self) -> list[Subject]:
        """The sessions and jobs that `serve` retains."""
        return [*self.observations(), *self._retained_jobs]

    def problems(self) -> list[Problem]:
        """What cannot be read, and the faults that have not passed."""
        problems = [*self.ledger.problems, *(self._review_faults | self._read_faults).values()]
        problems += (*self.roster.store.catalog.problems.values(), *self.collector.progress.problems)
        for session in self.roster:
            logs, original = session.logs, self.roster.original_of(session)
            problems += logs.problems if original is session else problems_of_copy(logs, original.logs)
            if original is session and (error := self.ledger.faults.get(logs.session_id)):
                problems.append(fault_in(logs.path, error))
        return problems

    def close(self) -> None:
        self.ledger.commit(self._clock(), at_once=True)
        self.roster.dormant.close()

    def _read(self, sessions: list[Followed], *, answers_changed: bool = False) -> bool:
        """Reads a slice of each session, and returns whether any changed."""
        now, has_changed = self._clock(), False
        for session in sessions:
            with self._isolated(session, self._read_faults):
                has_changed |= session.read(now, answers_changed=answers_changed)
                if self.roster.is_original(session):
                    session.account()
                    session.refresh()
                else:
                    session.logs.take_batch()
        self.roster.join_strays()
        return has_changed

    def _behind(self, sessions: list[Followed]) -> list[Followed]:
        return [each for each in sessions if not each.logs.is_caught_up and each.logs.path not in self._read_faults]

    def _review(self, sessions: list[Followed], beside: Sequence[Snapshot] = ()) -> None:
        now = self._clock()  # after the logs were read, so that no record is newer than the look at its process
        self.collector.begin_round(now)
        self.collector.introduce([*(each.observation.log for each in self.roster if each.observation), *beside])
        for session in sessions:
            with self._isolated(session, self._review_faults):
                session.review(self.collector, now)

    def _round(self) -> None:
        now = self._round_at = self._clock()
        originals = filter(self.roster.is_original, self.roster)
        self._review([each for each in originals if each.stage is Stage.NEEDS_EVIDENCE or each.is_due_for_review(now)])
        self.read_jobs()
        self._retained_jobs = [
            job for job in self.jobs.values() if is_retained(assess_one(job, now), self._retain, now)
        ]
        if self.is_ready:  # before any session retires, so that its last state is not missed
            self._enter_transitions(self._clock())
        for session in self.roster.expired(now):
            self._retire(session, now)

    def _enter_transitions(self, now: float) -> None:
        standings = self.ledger.standings
        unjudged = {session.logs.session_id for session in self.roster if session.report is None}
        # A store that is not mounted does not say that its sessions were deleted.
        undecided = standings if self.roster.store.catalog.missing_roots else unjudged
        unreadable = {session.logs.session_id for session in self.roster if session.logs.main.error}
        self.latest_round = Round(assess_all(self.listed(), now), unjudged | unreadable)
        for transition in transitions_since(standings, self.latest_round.reports, undecided, now):
            self.ledger.enter(Entry(transition.session_id, transition=transition))

    def _retire(self, session: Followed, now: float) -> None:
        if self.roster.is_original(session):
            self.collector.forget(session.logs.session_id)
        self.roster.retire(session, now)
        self._read_faults.pop(session.logs.path, None)
        self._review_faults.pop(session.logs.path, None)

    def _mark_history(self) -> None:
        for session in filter(self.roster.is_original, self.roster):
            for log in session.logs:
                log.mark_as_history()
            session.account()

    @contextmanager
    def _isolated(self, session: Followed, faults: dict[str, Problem]) -> Iterator[None]:
        """Keeps a fault in one session from stopping the others, and lists it until the same work succeeds."""
        path = session.logs.path
        try:
            yield
        except Exception as error:
            if path not in faults:
                logger.exception("A fault in handling %s; please report it", path)
            faults[path] = fault_in(path, error)
            self.ledger.enter(Entry("", fault="session"))
        else:
            if session.logs.is_caught_up:
                faults.pop(path, None)


def _may_be_computing(observation: Observation) -> bool:
    is_alive = observation.evidence.process.liveness is Liveness.ALIVE
    return is_alive and any(call.is_command for call in observation.log.open_calls)
