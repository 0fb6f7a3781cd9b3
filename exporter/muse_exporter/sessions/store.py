"""The logs that have been discovered, and the one that a person means by an id, a part of one or a name."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from muse_exporter.errors import UsageError
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.tail.catalog import Catalog, FoundLog, by_precedence, folder_of, name_of
from muse_exporter.tail.lines import LineFollower, RewrittenError

_HEAD_BYTES = 64 << 10
_SEARCHED_WHOLE = 200
_UUID_LENGTH = 36
_MAX_REMEMBERED = 256


class Match(NamedTuple):
    session_id: str
    path: str | None
    """None for a job that has only a progress record."""


class Store:
    """One thread discovers and forgets logs; any may `find` one."""

    def __init__(self, catalog: Catalog, rules: Rules) -> None:
        self.catalog = catalog
        self._rules = rules
        self._written_at: dict[str, float] = {}
        self._remembered: dict[str, Match | None] = {}

    def discover(self, now: float) -> list[FoundLog]:
        """The logs that no earlier call has returned, each original before its copies."""
        if found := by_precedence(self.catalog.discover(now)):
            for each in found:
                self.note(each)
            self._remembered = {wanted: match for wanted, match in self._remembered.copy().items() if match}
        return found

    def note(self, found: FoundLog) -> None:
        self._written_at[found.path] = found.stamp.modified_at

    def forget(self, path: str) -> None:
        self.catalog.forget(path)
        del self._written_at[path]
        kept = self._remembered.copy().items()
        self._remembered = {wanted: match for wanted, match in kept if match and match.path != path}

    def find(self, wanted: str, job_ids: Collection[str]) -> Match | None:
        """Raises UsageError if several match. The answer is remembered, since an open page asks at each refresh."""
        remembered = self._remembered
        if wanted in remembered and wanted not in job_ids:
            return remembered.get(wanted)
        match = self._search(wanted, job_ids)
        if len(remembered) >= _MAX_REMEMBERED:
            remembered.clear()
        if match is None or match.path is not None:
            remembered[wanted] = match
        return match

    def _search(self, wanted: str, job_ids: Collection[str]) -> Match | None:
        written_at, paths = self._written_at.copy(), dict[str, str]()
        for path in written_at:
            paths.setdefault(self._id_of(path), path)
        if (session_id := match_id(wanted, (*paths, *job_ids))) is not None:
            return Match(session_id, paths.get(session_id))
        named = self._named(wanted, sorted(written_at, key=lambda path: -written_at[path])) if wanted else {}
        session_id = _only(wanted, list(named))
        return Match(session_id, paths.get(session_id, named[session_id])) if session_id else None

    def _id_of(self, path: str) -> str:
        """A folder in the store is named for its session. Any other file has to be asked."""
        if folder_of(path) is not None and len(name := name_of(path)) == _UUID_LENGTH:
            return name
        logs = SessionLogs(path, self._rules, count_tokens=False)
        logs.read_until(lambda: logs.main.reader.log_id)
        return logs.session_id

    def _named(self, wanted: str, newest_first: list[str]) -> dict[str, str]:
        """The paths, by id, of the sessions with that name, or with that id in a folder that is not named for it."""
        named: dict[str, str] = {}
        for rank, path in enumerate(newest_first):
            # A session is named at its start; only recent ones are searched for a later renaming.
            if mentions(path, wanted.encode(errors="replace"), whole=rank < _SEARCHED_WHOLE):
                logs = SessionLogs(path, self._rules, count_tokens=False)
                logs.read_to_end()
                if logs.family.main.facts.name == wanted or match_id(wanted, [logs.session_id]):
                    named.setdefault(logs.session_id, path)
        return named


def match_id(wanted: str, ids: Iterable[str], what: str = "sessions") -> str | None:
    """The id that is `wanted`, or the only one that starts or ends with it."""
    known = set(ids)
    if wanted in known:
        return wanted
    parts = (wanted, wanted.lower()) if wanted else ()
    return _only(wanted, [each for each in known if each.startswith(parts) or each.endswith(parts)], what)


def mentions(path: str, text: bytes, *, whole: bool) -> bool:
    """Whether the log, or without `whole` its start, holds the text. No line is decoded."""
    follower = LineFollower(path)
    try:
        while follower.has_news():
            if any(line and text in line for line in follower.read(_HEAD_BYTES)):
                return True
            if not whole:
                break
    except (OSError, RewrittenError):
        pass
    return False


def _only(wanted: str, matches: list[str], what: str = "sessions") -> str | None:
    if len(matches) > 1:
        shown = ", ".join(sorted(matches)[:3]) + (", ..." if len(matches) > 3 else "")
        raise UsageError(f"{wanted!r} matches {len(matches)} {what}: {shown}")
    return matches[0] if matches else None
