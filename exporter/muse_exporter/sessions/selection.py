"""Picks out the logs that are worth reading: the recent ones, and those that a person names."""

import os
from collections.abc import Callable, Iterable, Sequence

from muse_exporter.durations import DAY
from muse_exporter.errors import UsageError
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.tail.catalog import Found, by_precedence, children_of, folder_of, log_in, name_of
from muse_exporter.tail.lines import LineFollower, RewrittenError

ATTENTION_SPAN = 7 * DAY
"""How long a session that needs a person stays listed."""

_HEAD_BYTES = 64 << 10
_SEARCHED_WHOLE = 200
_UUID_LENGTH = 36


def may_be_active(found: Found, since: float, processes: ProcessProbe, now: float) -> bool:
    """Judged without opening the log."""
    if found.stamp.modified_at >= since:
        return True
    if (folder := folder_of(found.path)) is None:
        return False
    has_time_for_children = found.stamp.modified_at >= now - ATTENTION_SPAN
    return processes.is_locked(folder) or (has_time_for_children and _has_child_written_since(folder, since))


def _has_child_written_since(folder: str, since: float) -> bool:
    try:
        with os.scandir(children_of(folder)) as children:
            folders = [child.path for child in children if child.is_dir(follow_symlinks=False)]
    except OSError:
        return False
    return any(_was_written_since(each, since) or _has_child_written_since(each, since) for each in folders)


def _was_written_since(folder: str, since: float) -> bool:
    try:
        return os.stat(log_in(folder)).st_mtime >= since
    except OSError:
        return False


def match_id(wanted: str, ids: Iterable[str], what: str = "sessions") -> str | None:
    """The id that is `wanted`, or the only one that starts or ends with it."""
    known = set(ids)
    if wanted in known:
        return wanted
    parts = (wanted, wanted.lower()) if wanted else ()
    return _only(wanted, [each for each in known if each.startswith(parts) or each.endswith(parts)], what)


def paths_by_id(found: Sequence[Found], rules: Rules) -> dict[str, str]:
    """A folder in the store is named for its session. Any other file has to be asked."""
    paths: dict[str, str] = {}
    for each in by_precedence(found):
        is_named_for_it = folder_of(each.path) is not None and len(name_of(each.path)) == _UUID_LENGTH
        paths.setdefault(name_of(each.path) if is_named_for_it else _logged_id(each.path, rules), each.path)
    return paths


def _logged_id(path: str, rules: Rules) -> str:
    logs = SessionLogs(path, rules, count_tokens=False)
    logs.read_until(lambda: logs.main.reader.log_id)
    return logs.session_id


def search_logs(wanted: str, found: Sequence[Found], read: Callable[[str], SessionLogs]) -> str | None:
    """The path of the session that Muse calls `wanted`, or whose folder is not named for it."""
    newest_first = sorted(found, key=lambda each: -each.stamp.modified_at)
    matches: dict[str, str] = {}
    for rank, each in enumerate(newest_first):
        # Muse names a session at its start; only recent ones are searched for a later renaming.
        if _mentions(each.path, wanted.encode(errors="replace"), whole=rank < _SEARCHED_WHOLE):
            logs = read(each.path)
            if logs.family.main.facts.name == wanted or match_id(wanted, [logs.session_id]):
                matches.setdefault(logs.session_id, each.path)
    session_id = _only(wanted, list(matches))
    return matches[session_id] if session_id else None


def _mentions(path: str, text: bytes, *, whole: bool) -> bool:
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
