"""Holds the watches of the followed sessions: several for one that is attended, and one for one at rest."""

from collections import OrderedDict
from collections.abc import Callable
from itertools import islice, takewhile

from muse_exporter.sessions.followed import Followed
from muse_exporter.tail.dormant import DormantLogs
from muse_exporter.tail.events import FileEvents

SWEPT_BESIDE_EVENTS = 2
SWEPT_WITHOUT_EVENTS = 40
_REST_BESIDE_EVENTS = 5.0
_REST_WITHOUT_EVENTS = 1.5


class Attention:
    """Calls `stir` when the log of an attended session or of its children is written. One at rest lies dormant."""

    def __init__(self, events: FileEvents, dormant: DormantLogs, stir: Callable[[Followed], None]) -> None:
        self.attended: dict[Followed, set[str]] = {}
        """With the paths that are watched for each."""
        self.resting: OrderedDict[Followed, float] = OrderedDict()
        """With the time of the last visit, the oldest first."""
        self._events, self._dormant, self._stir = events, dormant, stir
        self._sessions: dict[str, Followed] = {}

    def attend(self, session: Followed) -> None:
        self._watch(session, session.logs.live_paths)
        if self.resting.pop(session, None) is not None:
            self._dormant.remove(session.logs.path)

    def rest(self, session: Followed, now: float) -> None:
        if not isinstance(session.logs.main.error, FileNotFoundError):
            self._dormant.add(session.logs.path, session.logs.main.lines.stamp, session.where_work_would_show())
        self.forget(session)  # afterwards, so that the log is never without a watch
        self.resting[session] = now

    def forget(self, session: Followed) -> None:
        self._watch(session, set())
        del self.attended[session]
        self.resting.pop(session, None)

    def next_turns(self, now: float) -> list[Followed]:
        """The resting sessions that this second's sweep visits, for all that no event has told."""
        has_events = self._events.are_reliable
        count, rest = (
            (SWEPT_BESIDE_EVENTS, _REST_BESIDE_EVENTS) if has_events else (SWEPT_WITHOUT_EVENTS, _REST_WITHOUT_EVENTS)
        )
        return list(takewhile(lambda each: abs(now - self.resting[each]) >= rest, islice(self.resting, count)))

    def expect_event(self, session: Followed) -> None:
        """Checks that a write which a poll has found came with an event, and if not renews the watches."""
        self._events.dispatch()
        if session in self.attended and not session.is_hinted:
            self._events.note_miss()
            self._watch(session, set())

    def _watch(self, session: Followed, paths: set[str]) -> None:
        for path in self.attended.get(session, set()) - paths:
            self._events.unwatch(path, self._on_event)
            self._sessions.pop(path, None)
        for path in paths:
            self._events.watch(path, self._on_event)
            self._sessions[path] = session
        self.attended[session] = paths

    def _on_event(self, path: str, name: str) -> bool:
        self._stir(self._sessions[path])
        return True
