"""Finds which of a session's commands could have changed a file, by their times and by the files that they name."""

import math
import posixpath
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate, dropwhile
from typing import NamedTuple

from muse_exporter.durations import MINUTE
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.recovery.call_kinds import is_lost, may_write, only_tests
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.shell import parsing

RUN_ON_TIME = 5 * MINUTE
"""How long a command that was cut off is taken to have run on after the session's last sign of life."""
_START_UP_TIME = 30.0
"""For how long a command that is not meant to write may still explain a change."""

_FILE_CLOCK_LAG = 0.05
_LATE_WRITE = 1.0
_MOVING_VERBS = frozenset({"mv", "rm", "unlink", "trash"})


class Window(NamedTuple):
    """The time in which a call could have written files."""

    call: Call
    start: float
    end: float

    def covers(self, moment: float) -> bool:
        # Git, and some file systems, keep whole seconds.
        start = math.floor(self.start) if moment == int(moment) else self.start - _FILE_CLOCK_LAG
        return start <= moment <= self.end + _LATE_WRITE


class Activity:
    """A session's edits and commands, in order of time. `live_call_ids` are those whose processes still run."""

    def __init__(self, timeline: Timeline, live_call_ids: Collection[str | None]) -> None:
        self._report = timeline.report
        self._live_call_ids = live_call_ids
        self._workspace = timeline.workspace.as_posix() if timeline.workspace else "."
        self.workspace_of = timeline.workspace_of
        self.opened_at = timeline.opened_at or 0.0
        windows = [self._window(call, call.began_at) for call in timeline.calls if call.began_at is not None]
        windows.sort(key=lambda window: window.start)
        self.edits = [window for window in windows if window.call.action is Action.EDIT]
        self.commands = [window for window in windows if may_write(window.call)]
        self._quiet_commands = [window for window in windows if window.call.command and not may_write(window.call)]
        self._latest_ends = list(accumulate((window.end for window in self.commands), max))

    def command_at(self, moment: float, able: Callable[[Call], bool], *, after: float = -math.inf) -> Call | None:
        """The command that ran at `moment`, of those that are `able` and had not ended by `after`."""
        position = bisect_right(self.commands, moment + 1, key=lambda window: window.start)
        while (position := position - 1) >= 0 and self._latest_ends[position] + _LATE_WRITE >= moment:
            if (window := self.commands[position]).end > after and window.covers(moment) and able(window.call):
                return window.call
        return None

    def command_before(self, moment: float, able: Callable[[Call], bool], *, after: float = 0.0) -> Call | None:
        """The last command to begin before `moment`, of those that are `able` and had not ended by `after`."""
        earlier = (window.call for window in reversed(self.commands) if window.end > after and window.start < moment)
        return next(filter(able, earlier), None)

    def quiet_command_at(self, moment: float) -> Call | None:
        """A reading command or a dev server that had just begun. They may leave a cache or a generated file."""
        began = (w for w in reversed(self._quiet_commands) if w.start <= moment <= min(w.end, w.start + _START_UP_TIME))
        return next((window.call for window in began), None)

    def last_rework_before(self, moment: float) -> float:
        """When the last command began that may have rewritten source files, which tests alone do not."""
        starts = (w.start for w in self.commands if w.start < moment and not only_tests(w.call))
        return max(starts, default=-math.inf)

    def remover_of(self, path: str, *, after: float) -> Call | None:
        """The command that names `path` to remove it or move it away."""
        return self._naming(path, after, self._sources)

    def bringer_of(self, path: str, *, after: float) -> Call | None:
        """The command that moved something to `path`. A moved file keeps its old time."""
        return self._naming(path, after, self._targets)

    def chmod_of(self, path: str) -> Call | None:
        """The command that names `path` to change its mode."""
        return self._naming(path, 0.0, self._named_by_chmod)

    def _naming(self, path: str, after: float, patterns: list[tuple[Window, str]]) -> Call | None:
        parts = path.split("/")
        names = [posixpath.join(self._workspace, *parts[: depth + 1]) for depth in range(len(parts))]
        for window, pattern in reversed(patterns):
            if window.end > after and any(name == pattern or fnmatchcase(name, pattern) for name in names):
                return window.call
        return None

    @cached_property
    def _sources(self) -> list[tuple[Window, str]]:
        return [(window, source) for window, move in self._moves for source in move.sources]

    @cached_property
    def _targets(self) -> list[tuple[Window, str]]:
        return [(window, move.target) for window, move in self._moves if move.target]

    @cached_property
    def _named_by_chmod(self) -> list[tuple[Window, str]]:
        named = ((window, _paths_named(window.call, {"chmod"}, self._workspace)) for window in self.commands)
        return [(window, path) for window, uses in named for _, paths in uses for path in paths]

    @cached_property
    def _moves(self) -> list[tuple[Window, "_FileMove"]]:
        return [(window, move) for window in self.commands for move in _file_moves(window.call, self._workspace)]

    def _window(self, call: Call, start: float) -> Window:
        end = start if call.ended_at is None else call.ended_at
        if not is_lost(call):
            return Window(call, start, end)
        muse_runs_it = call.outcome is None and self._report.process.liveness is Liveness.ALIVE
        if muse_runs_it or call.call_id in self._live_call_ids:
            return Window(call, start, math.inf)
        if call.action is Action.EDIT:
            return Window(call, start, end)
        if call.outcome is None or call.run_id == self._report.run_id:
            end = max(end, self._report.last_heartbeat_at or end)
        return Window(call, start, end + RUN_ON_TIME)


class _FileMove(NamedTuple):
    """Absolute paths or globs. A removal has no target."""

    sources: list[str]
    target: str | None


def _file_moves(call: Call, workspace: str) -> Iterator[_FileMove]:
    for verb, paths in _paths_named(call, _MOVING_VERBS, workspace):
        yield _FileMove(paths[:-1], paths[-1]) if verb == "mv" else _FileMove(paths, None)


def _paths_named(call: Call, verbs: Collection[str], workspace: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each use of one of `verbs` in a command line, with its operands as absolute paths or globs."""
    line = call.arguments.command or ""
    if not any(verb in line for verb in verbs):
        return
    for simple in parsing.parse(line).calls:
        words = list(dropwhile(lambda word: posixpath.basename(word) not in verbs, simple.words))
        folder = posixpath.join(workspace, call.arguments.workdir or "", *simple.place)
        paths = [posixpath.normpath(posixpath.join(folder, word)) for word in words[1:] if not word.startswith("-")]
        if paths:
            yield posixpath.basename(words[0]), paths
