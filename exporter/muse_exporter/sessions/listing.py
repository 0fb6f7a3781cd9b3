"""The sessions and jobs that `serve` lists, and the transitions of their reports."""

from collections.abc import Container

from muse_exporter.assess.fleet import Fleet
from muse_exporter.assess.subject import Subject
from muse_exporter.model.report import SessionReport
from muse_exporter.model.transition import Standing, Transition
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.ledger import Ledger


class Listing:
    """One thread changes it. Any may copy its mappings, which are by session id."""

    def __init__(self, ledger: Ledger) -> None:
        self.subjects: dict[str, Subject] = {}
        self.urgencies: dict[str, tuple[bool, bool, float]] = {}
        """As of the last `take_transitions`."""
        self._fleet = Fleet()
        self._ledger = ledger
        self._outdated: set[str] = set()
        self._unconfirmed = set(ledger.standings)
        """Those that were listed before this start, and have not been found yet."""

    @property
    def has_transitions(self) -> bool:
        return bool(self._outdated)

    def update(self, session_id: str, subject: Subject, report: SessionReport) -> None:
        """Lists a subject as it was just judged by itself."""
        self.subjects[session_id] = subject
        self._unconfirmed.discard(session_id)
        self._outdated |= self._fleet.add(subject, report)

    def remove(self, session_id: str) -> None:
        if self.subjects.pop(session_id, None) is not None:
            self._outdated |= self._fleet.remove(session_id)

    def give_up_on_the_missing(self, unread: Container[str]) -> None:
        """Lets those leave that were listed before this start, and have not been found."""
        missing = {session_id for session_id in self._unconfirmed if session_id not in unread}
        self._outdated |= missing
        self._unconfirmed -= missing

    def take_transitions(self, now: float) -> list[Transition]:
        """Of those that were judged or removed since the last call, and of the neighbours concerned."""
        outdated, self._outdated = self._outdated, set()
        transitions = []
        for session_id in outdated:
            if session_id in self.subjects:
                report = self._fleet.report(session_id, now)
                self.urgencies[session_id] = report.urgency
            else:
                report = None
                self.urgencies.pop(session_id, None)
            before, after = self._ledger.standings.get(session_id), Standing.of(report) if report else None
            transitions.append(Transition(session_id, now, before, after, report))
            if after != before:
                self._ledger.enter(Entry(session_id, transition=transitions[-1]))
        return transitions
