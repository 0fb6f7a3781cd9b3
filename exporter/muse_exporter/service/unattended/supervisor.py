"""Runs the command, follows its session from a second thread, and ends with a verdict."""

import logging
import math
import threading
import time
from collections.abc import Sequence

from muse_exporter.model.report import SessionReport
from muse_exporter.model.supervision import Supervision
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.probes.processes.descendants import Descendants, marking_children
from muse_exporter.service.unattended.own_sidecar import OwnSidecar
from muse_exporter.service.unattended.step_summary import write_step_summary
from muse_exporter.sessions.child_sessions import ChildSessions
from muse_exporter.settings import Settings
from muse_exporter.views.terminal.run_lines import RunLines
from muse_exporter.wrapping.child import Child

logger = logging.getLogger(__name__)

DELIVER_WITHIN = 20.0
# GitHub Actions sends its second signal 7.5 s after the first, and Docker kills after 10 s.
DELIVER_WITHIN_OF_SIGNAL = 5.0
_EXIT_WITHIN_OF_SIGNAL = 1.5
_KILL_AFTER = 5.0

_LOOK_EVERY = 0.02
_LOOK_EVERY_ONCE_FOUND = 0.25
_SEARCH_EVERY = 0.2
_SEARCH_SHARE = 0.05
"""Of one core, at most. A search of a large store takes long, and so is made less often."""

_BLOCKED, _OTHER_END = 3, 4
_EXIT_CODES = {State.COMPLETED: 0, State.FAILED: 1, State.BLOCKED: _BLOCKED}


class Supervisor:
    """Starts the command. The main thread only passes its streams and signals on, so no output can hold them up."""

    def __init__(
        self, arguments: Sequence[str], settings: Settings, sidecar: OwnSidecar, lines: RunLines, patience: float | None
    ) -> None:
        """`patience` is how long the run may be blocked. With None it is never ended."""
        self._settings, self._sidecar, self._lines = settings, sidecar, lines
        self._patience = math.inf if patience is None else patience
        self._sessions = ChildSessions(settings)
        self._started_at = time.time()
        with marking_children() as mark:
            self._child = Child(arguments)
        self._family = Descendants(self._child.process.pid, mark)
        self._exited = threading.Event()
        self._supervision = Supervision()
        self._states: dict[str, State] = {}
        self._verdict = State.IDLE

    def run(self) -> int:
        """Returns the exit code, once the command has ended and the outputs are served."""
        watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        watcher.start()
        self._child.relay()
        self._exited.set()
        watcher.join()
        if self._supervision.given_up_on:
            self._child.signals.close()
            return _BLOCKED
        return self._child.exit_code() or _EXIT_CODES.get(self._verdict, _OTHER_END)

    def _watch(self) -> None:
        try:
            self._follow()
            self._conclude()
        except Exception:
            logger.exception("A fault in watching the run, which goes on unwatched; please report it")
        finally:
            self._sidecar.close()

    def _follow(self) -> None:
        """Returns when the command has ended, or has had its moment to end after a signal."""
        search_at = 0.0
        while not self._exited.is_set() and not self._is_past_signal(_EXIT_WITHIN_OF_SIGNAL):
            self._family.look()
            if (began_at := time.monotonic()) >= search_at:
                self._search()
                search_at = began_at + max(_SEARCH_EVERY, (time.monotonic() - began_at) / _SEARCH_SHARE)
            reports = self._review()
            if not self._supervise().stopped_at and (blocked := next(filter(self._is_overdue, reports), None)):
                self._give_up_on(blocked)
            self._exited.wait(_LOOK_EVERY_ONCE_FOUND if reports else _LOOK_EVERY)

    def _conclude(self) -> None:
        self._supervision = self._supervise()._replace(is_over=True)
        deadline = time.monotonic() + DELIVER_WITHIN

        def is_late() -> bool:
            return time.monotonic() >= deadline or self._is_past_signal(DELIVER_WITHIN_OF_SIGNAL)

        self._search(is_last=True)
        if not self._sessions.found:
            roots = ", ".join(map(str, self._settings.logs))
            logger.warning("The command wrote no session in %s that is clearly its own; its work is unknown", roots)
            return
        self._sidecar.settle(is_late)
        if reports := self._review():  # a script may have tried again in a second session
            self._verdict = max(reports, key=lambda report: report.active_at).state
        for missed in self._sidecar.deliver(is_late):
            logger.warning("Not delivered: %s", missed)
        write_step_summary(self._settings, self._sessions.found, self._sidecar.reports())

    def _supervise(self) -> Supervision:
        """The tracker asks at each review, so that it never judges a cancelled job by the log alone."""
        known = self._supervision
        if known.is_over or known.stopped_at:
            return known
        return Supervision(stopped_at=self._child.signals.signalled_at)

    def _search(self, *, is_last: bool = False) -> None:
        for session in self._sessions.search(self._family, is_last=is_last):
            if session.is_guess:
                logger.info("Following %s: its process was not seen, but no other session is as likely", session.path)
            self._sidecar.follow(session, self._supervise)

    def _review(self) -> list[SessionReport]:
        """Returns the reports, and prints a line for each whose state has changed."""
        reports = self._sidecar.reports()
        for report in reports:
            if self._states.get(report.session_id) is not report.state:
                self._states[report.session_id] = report.state
                logger.info("%s", self._lines.progress(report))
        return reports

    def _is_past_signal(self, seconds: float) -> bool:
        signalled_at = self._child.signals.signalled_at
        return signalled_at is not None and time.time() >= signalled_at + seconds

    def _is_overdue(self, report: SessionReport) -> bool:
        """Whether it has been blocked for too long. A session whose process has gone holds nothing up."""
        if report.state is not State.BLOCKED or report.process.liveness is Liveness.GONE:
            return False
        waits = [each for each in report.blockers if each.stops_main_agent] or report.blockers
        return any(time.time() >= max(each.since, self._started_at) + self._patience for each in waits)

    def _give_up_on(self, report: SessionReport) -> None:
        self._supervision = Supervision(stopped_at=time.time(), given_up_on=report)
        self._family.end(_KILL_AFTER)
        for line in self._lines.giving_up(report.blockers, self._patience):
            logger.warning("%s", line)
