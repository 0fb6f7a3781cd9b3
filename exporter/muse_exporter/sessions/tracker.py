"""Turns logs and evidence into judged sessions. A command has one catch up, and `serve` has a `LiveTracker`."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice

from muse_exporter.assess.declared import Job
from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.session import Observation
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Liveness, Problem
from muse_exporter.probes.git import read_git
from muse_exporter.sessions.duplicates import problems_of_copy
from muse_exporter.sessions.evidence_collector import AskGit, EvidenceCollector
from muse_exporter.sessions.followed import Followed
from muse_exporter.sessions.roster import Roster
from muse_exporter.sessions.session_logs import fault_in
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.ledger import Ledger
from muse_exporter.tail.events import FileEvents

logger = logging.getLogger(__name__)

_CPU_SAMPLE_SECONDS = 0.25


class Tracker:
    """Reads the logs of the roster's sessions, and reviews their evidence.

    Without `ask_git` it waits for git, once for each workspace.
    """

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        ask_git: AskGit | None = None,
        clock: Callable[[], float] = time.time,
        events: FileEvents | None = None,
    ) -> None:
        git_once, events = cache(read_git), events or FileEvents()
        self.ledger = ledger
        self.collector = EvidenceCollector(settings, ask_git or (lambda workspace, now: git_once(workspace)), events)
        self.collector.begin_round(clock())
        self.roster = Roster(settings, ledger, self.collector.processes, events)
        self.jobs: dict[str, Job] = {}
        """All that are known from a progress record alone, however old."""
        self._clock = clock
        self._read_faults: dict[Followed, Problem] = {}
        self._review_faults: dict[Followed, Problem] = {}

    def read_to_end(self) -> None:
        """Reads the roster's sessions, for a command that then exits."""
        behind = list(self.roster)
        while behind:
            for session in behind:
                self._read(session)
            behind = list(filter(self._is_behind, behind))

    def catch_up(self, beside: Sequence[Snapshot] = ()) -> None:
        """Reads the roster's sessions to their end, and reviews them.

        `beside` are sessions that another tracker follows, which may have the better claim to a progress record.
        """
        self.read_to_end()
        sessions = list(self.roster)
        for session in sessions:
            self.roster.join_strays(session)
        self.collector.introduce([*(each.observation.log for each in sessions if each.observation), *beside])
        self._review_all(sessions)
        if computing := [each for each in sessions if each.observation and _may_be_computing(each.observation)]:
            time.sleep(_CPU_SAMPLE_SECONDS)  # CPU use shows only between two samples
            self._review_all(computing)

    def read_jobs(self) -> None:
        """Reads the `--progress` folders into `jobs`."""
        for name in sorted(self.collector.job_records.changed(self._clock())):
            self.update_job(name)

    def update_job(self, name: str) -> Job | None:
        """Brings one entry of `jobs` up to date with the record as it was last read."""
        if (job := self.collector.job(name, self.ledger.answers)) is None:
            self.jobs.pop(name, None)
            return None
        acknowledgement = job.acknowledgement or acknowledgement_as_history(job, self.ledger.first_start)
        self.jobs[name] = job._replace(acknowledgement=acknowledgement)
        return self.jobs[name]

    def observations(self) -> list[Observation]:
        """The sessions that have been judged, without the stray logs of their workers."""
        judged = (each.observation for each in self.roster if each.observation and each.report)
        return [observation for observation in judged if self.roster.parent_of(observation.log.session_id) is None]

    def problems(self, at_most: int | None = None) -> list[Problem]:
        """What cannot be read, and the faults that have not passed."""
        problems = [*self.ledger.problems, *(self._review_faults | self._read_faults).values()]
        problems += (*self.roster.store.catalog.problems.values(), *self.collector.problems)
        held_up = ((self.roster.find(session_id), error) for session_id, error in self.ledger.faults.items())
        problems += (fault_in(session.logs.path, error) for session, error in held_up if session)
        return list(islice(chain(problems, self._problems_of_sessions()), at_most))

    def _problems_of_sessions(self) -> Iterable[Problem]:
        return (problem for session in self.roster for problem in self._problems_of(session))

    def _problems_of(self, session: Followed) -> list[Problem]:
        original = self.roster.original_of(session)
        return session.logs.problems if original is session else problems_of_copy(session.logs, original.logs)

    def _read(self, session: Followed) -> bool:
        """Reads a slice of a session, and returns whether it has a new snapshot."""
        before = session.observation
        with self._isolated(session, self._read_faults):
            session.read(self._clock())
            if self.roster.is_original(session):
                session.account()
                session.refresh()
            else:
                session.logs.take_batch()
        return session.observation is not before

    def _is_behind(self, session: Followed) -> bool:
        return not session.logs.is_caught_up and session not in self._read_faults

    def _has_fault(self, session: Followed) -> bool:
        is_held_up = session.logs.session_id in self.ledger.faults
        return is_held_up or session in self._read_faults or session in self._review_faults

    def _review_all(self, sessions: list[Followed]) -> None:
        self.collector.begin_round(self._clock())
        for session in sessions:
            self._review(session)

    def _review(self, session: Followed) -> None:
        with self._isolated(session, self._review_faults):
            session.review(self.collector, self._clock())

    @contextmanager
    def _isolated(self, session: Followed, faults: dict[Followed, Problem]) -> Iterator[None]:
        """Keeps a fault in one session from stopping the others, and lists it until the same work succeeds."""
        try:
            yield
        except Exception as error:
            if session not in faults:
                logger.exception("A fault in handling %s; please report it", session.logs.path)
            faults[session] = fault_in(session.logs.path, error)
            self.ledger.enter(Entry("", fault="session"))
        else:
            if session.logs.is_caught_up:
                faults.pop(session, None)


def _may_be_computing(observation: Observation) -> bool:
    is_alive = observation.evidence.process.liveness is Liveness.ALIVE
    return is_alive and any(call.is_command for call in observation.log.open_calls)
