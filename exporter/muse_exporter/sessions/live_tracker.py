"""The tracker of `serve`. A pass visits only the sessions and jobs that an event or a deadline has made due."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_one
from muse_exporter.model.transition import Transition
from muse_exporter.model.vocabulary import Problem, State
from muse_exporter.sessions import schedule
from muse_exporter.sessions.attention import Attention
from muse_exporter.sessions.deadlines import Deadlines
from muse_exporter.sessions.evidence_collector import AskGit
from muse_exporter.sessions.followed import Followed, Stage
from muse_exporter.sessions.listing import Listing
from muse_exporter.sessions.retention import is_retained
from muse_exporter.sessions.shared_logs import SharedLogs
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.storage.ledger import Ledger
from muse_exporter.tail.events import FileEvents

_CPU_FOR_A_STAGE = 0.02
"""Seconds after which a pass leaves further visits, or retirements, to the next."""
_LEAST_BETWEEN_PASSES = 0.01
"""Lets a burst of records share a pass."""
_HEAD_START = 2.0
"""News comes before what has been due for less than this."""

Due = Followed | str
"""A session, or the name of a job."""


class Pass(NamedTuple):
    """What one call of `LiveTracker.poll` did."""

    is_caught_up: bool
    was_round: bool
    transitions: list[Transition]
    """None until the tracker is ready, and then one for each listed session."""


class LiveTracker(Tracker):
    """Keeps the `listing` current. Once a second a pass is a round, which also sweeps and picks up answers."""

    def __init__(
        self, settings: Settings, ledger: Ledger, ask_git: AskGit, clock: Callable[[], float] = time.time
    ) -> None:
        self.events = FileEvents()
        self.events.open()
        super().__init__(settings, ledger, ask_git, clock, self.events)
        self.roster.new_logs = SharedLogs
        self.listing = Listing(ledger)
        self.attention = Attention(self.events, self.roster.dormant, self._stir)
        self.is_ready = False
        """Whether every log has been read to its end once, and judged."""
        self.behind: set[Followed] = set()
        self._retain = settings.retain
        self._due: Deadlines[Due] = Deadlines()
        self._unjudged: set[Due] | None = None
        """What the start still waits for. None while logs are loading: whose a record is depends on all of them."""
        self._woken: deque[str] = deque()
        self._expired: deque[Followed] = deque()
        self._listed_as: dict[Followed, str] = {}
        self._unread: dict[Followed, str] = {}
        self._problems: dict[Followed, list[Problem]] = {}
        self._passed_at = -math.inf

    @property
    def unread(self) -> Collection[str]:
        """The ids of the sessions whose log is not judged yet, or cannot be read at present."""
        return self._unread.values()

    def poll(self, *, as_round: bool = False) -> Pass:
        """Makes one pass, and commits. `as_round` makes it a round that reviews all that is not at rest."""
        now = self._clock()
        is_round = as_round or now // 1 != self._passed_at // 1
        if now < self._passed_at:  # the clock has stepped back
            self._due.bring_forward(now)
        self._passed_at = now
        self._take_news(now, is_round=is_round)
        for session in list(self.attention.attended) if as_round else ():
            session.is_review_owed = True
            self._due.add(session, now - _HEAD_START)
        self._visit_due(now)
        if self._unjudged is None and not self.behind:
            self._begin_judging(now)
        if becomes_ready := not self.is_ready and self._unjudged == set():
            self._become_ready()
        # A store that is not mounted does not say that its sessions were deleted.
        if self.is_ready and not self.roster.missing_roots:
            self.listing.give_up_on_the_missing(self.unread)
        transitions = self.listing.take_transitions(self._clock()) if self.is_ready else []
        if self.is_ready:  # afterwards, so that a session's last state is not missed
            self._retire_expired(now)
        self.ledger.commit(now, at_once=becomes_ready)
        is_caught_up = self.is_ready and self._due.next_at > now and not (self._expired or self.listing.has_transitions)
        return Pass(is_caught_up, is_round or becomes_ready, transitions)

    def wait(self) -> None:
        """Sleeps until there is a reason for a pass."""
        next_round_at = schedule.in_whole_seconds(1, self._passed_at)
        longest = 1 if self.events.are_reliable else schedule.POLL_WITHOUT_EVENTS
        self.events.wait(min(longest, min(next_round_at, self._due.next_at, self.ledger.commit_due_at) - self._clock()))
        time.sleep(max(0, _LEAST_BETWEEN_PASSES - abs(self._clock() - self._passed_at)))

    def wake(self, session_id: str | None = None) -> None:
        """Calls for a pass, and a look at a session whose evidence has changed. Any thread may call it."""
        if session_id:
            self._woken.append(session_id)
        self.events.wake()

    def close(self) -> None:
        self.ledger.commit(self._clock(), at_once=True)
        self.events.close()

    def _problems_of_sessions(self) -> Iterable[Problem]:
        return chain.from_iterable(self._problems.values())

    def _take_news(self, now: float, *, is_round: bool) -> None:
        """Makes due what events, other threads, people's answers and the sweeps have found."""
        self.events.dispatch()
        for session in self.roster.admit(now, sweeps=is_round):
            if session.stage is Stage.LOADING:
                self.behind.add(session)
                self._unread[session] = session.logs.session_id
            session.is_hinted = True
            self.attention.attend(session)
            self._due.add(session, now - _HEAD_START)
        for session in self.roster if is_round and self.roster.has_remounted() else ():
            self._due.add(session, now)
        if self._unjudged is None:
            return
        answered = self.ledger.begin_round() if is_round else set()
        for session in filter(None, map(self.roster.find, answered)):
            session.note_answers()
        for name in (*self.collector.job_records.changed(now, sweeps=is_round), *(answered & self.jobs.keys())):
            self._due.add(name, now)
        woken = [self._woken.popleft() for _ in range(len(self._woken))]
        for session_id in (*answered, *woken, *self.collector.take_outdated(now)):
            for session in filter(None, (self.roster.find(session_id), self.roster.parent_of(session_id))):
                self._stir(session)
        if is_round:
            self.roster.drop_rows_of_gone_logs(now)
            for session in self.attention.next_turns(now):
                self._due.add(session, now)

    def _stir(self, session: Followed) -> None:
        session.stirred_at, session.is_hinted = (now := self._clock()), True
        self._due.add(session, now - _HEAD_START)

    def _visit_due(self, now: float) -> None:
        self.collector.begin_round(now)
        next_visits: list[tuple[Due, float]] = []
        for _ in _while_there_is_time():
            if (due := self._due.pop(now)) is None:
                break
            next_visits.append((due, self._visit_job(due, now) if isinstance(due, str) else self._visit(due, now)))
            if self._unjudged:
                self._unjudged.discard(due)
        for due, at in next_visits:
            self._due.add(due, at)

    def _visit(self, session: Followed, now: float) -> float:
        """Reads a slice of a session, reviews it at most once a second, and returns when it is next due."""
        self._read_news(session)
        if self._unjudged is not None and session.take_review_turn(self._clock()):
            if self.roster.is_original(session):
                self._review(session)
            self._list(session)
        elif session.observation and session in self._listed_as:
            self.listing.subjects[self._listed_as[session]] = session.observation
        if session in self.behind:
            return now
        if self._unjudged is None:
            return math.inf
        poll_at = schedule.next_poll(session, now, has_events=self.events.are_reliable)
        if poll_at is None and not (self._has_fault(session) or self.collector.supervise):
            self.attention.rest(session, now)
        else:
            self.attention.attend(session)
            poll_at = poll_at or schedule.in_whole_seconds(1, now)
        return min(poll_at or math.inf, schedule.next_threshold_of_session(session, self._retain, now))

    def _read_news(self, session: Followed) -> None:
        was_current, offset = session not in self.behind, session.logs.main.lines.offset
        was_hinted, session.is_hinted = session.is_hinted, False
        has_changed = self._read(session)
        (self.behind.add if self._is_behind(session) else self.behind.discard)(session)
        if was_current and not was_hinted and session.logs.main.lines.offset > offset:
            self.attention.expect_event(session)
        if has_changed and session.observation:
            self.collector.meet(session.observation.log)
            for relative in self.roster.join_strays(session):
                relative.is_review_owed = True
                self._stir(relative)

    def _list(self, session: Followed) -> None:
        """Brings the listing, and all else that is kept beside a session, up to date."""
        logs, observation, now = session.logs, session.observation, self._clock()
        is_own = self.roster.is_original(session) and self.roster.parent_of(logs.session_id) is None
        name = observation.log.session_id if observation and session.report and is_own else None
        if self._listed_as.get(session) != name:
            self._unlist(session)
        if observation and name:
            self._listed_as[session] = name
            if session.report and session not in self._review_faults:
                with self._isolated(session, self._review_faults):
                    self.listing.update(name, observation, session.report)
        self._unread.pop(session, None)
        if session.report is None or logs.main.error:
            self._unread[session] = logs.session_id
        self._problems.pop(session, None)
        if problems := self._problems_of(session):
            self._problems[session] = problems
        if self.roster.has_expired(session, now):
            self._expired.append(session)

    def _unlist(self, session: Followed) -> None:
        if name := self._listed_as.pop(session, None):
            self.listing.remove(name)

    def _visit_job(self, name: str, now: float) -> float:
        job = self.update_job(name)
        if job and is_retained(report := assess_one(job, now), self._retain, now):
            self.listing.update(name, job, report)
            is_awaited = report.work_open and report.state is not State.STALE_UNKNOWN  # the host may sleep
            threshold = schedule.next_threshold(job, report, self._retain, now)
            return min(threshold, schedule.in_whole_seconds(schedule.AWAITED_EVERY, now) if is_awaited else math.inf)
        if isinstance(self.listing.subjects.get(name), Job):
            self.listing.remove(name)
        return math.inf

    def _begin_judging(self, now: float) -> None:
        everything: list[Due] = [*self.roster, *self.collector.job_records.changed(now)]
        self._unjudged = set(everything)
        for due in everything:
            self._due.add(due, now)
        self._visit_due(now)

    def _become_ready(self) -> None:
        for session in filter(self.roster.is_original, self.roster):
            session.mark_history()
        self.is_ready = True

    def _retire_expired(self, now: float) -> None:
        for _ in _while_there_is_time():
            if not self._expired:
                break
            if self.roster.has_expired(session := self._expired.popleft(), now):
                for each in (session, *self.roster.strays_of(session)):
                    self._retire(each, now)

    def _retire(self, session: Followed, now: float) -> None:
        session_id = session.logs.session_id
        if self.roster.is_original(session):
            self.collector.forget(session_id)
        self._unlist(session)
        self.roster.retire(session, now)
        self.attention.forget(session)
        self._due.cancel(session)
        self.behind.discard(session)
        for kept in (self._unread, self._problems, self._read_faults, self._review_faults):
            kept.pop(session, None)
        # A copy of its log, or a job's record under its id, takes its place.
        self._due.add(self.roster.find(session_id) or session_id, now)


def _while_there_is_time() -> Iterator[None]:
    until = time.thread_time() + _CPU_FOR_A_STAGE
    while time.thread_time() < until:
        yield
