"""Finds whether HEAD is where the session left it: its own commits do not move its base, and anyone else's do."""

import posixpath
import re
from dataclasses import dataclass

from muse_exporter.recovery.call_kinds import commits, may_move_head
from muse_exporter.recovery.workspace.activity import Activity, Window
from muse_exporter.recovery.workspace.git_calls import git_calls
from muse_exporter.recovery.workspace.repository import Move, Repository
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.shell.arguments import Arguments, unbundled

_FILE_OPTIONS = ("-F", "--file")


@dataclass(frozen=True)
class Lineage:
    """How HEAD relates to the commits that the session began on."""

    first: str | None = None
    """The commit that the session opened on, where the repository has it."""
    base: str | None = None
    """The commit that its latest run began on, where the repository has it."""
    base_seen_at: float = 0.0
    head: str | None = None
    moved: bool | None = None
    """None where nothing could be compared."""
    own: tuple[Move, ...] = ()
    """The session's commits that HEAD still holds, oldest first."""

    def holds(self, sha: str) -> bool:
        """HEAD is that commit, or only this session has gone on from it."""
        trail = [self.base, *(commit.sha for commit in self.own)] if self.moved is False else []
        return any(known and known.startswith(sha) for known in (self.head, *trail))


def logged_base(timeline: Timeline) -> tuple[float, str] | None:
    """Returns when Muse last looked at HEAD before the latest run, and the commit that it saw."""
    started_at = timeline.latest_run.started_at if timeline.latest_run else float("inf")
    earlier = [head for head in timeline.heads if head[0] <= started_at]
    return earlier[-1] if earlier else next(iter(timeline.heads), None)


def trace_lineage(timeline: Timeline, repository: Repository, activity: Activity) -> Lineage:
    """Follows HEAD from the logged base, and tells the session's own moves from anyone else's."""
    seen_at, logged = logged_base(timeline) or (activity.opened_at, None)
    base = repository.resolve(logged) if logged else None
    first = repository.resolve(timeline.heads[0][1]) if timeline.heads else None
    if logged and not base:
        return Lineage(head=repository.head, moved=True)

    held = repository.commits_since(first or base)
    reflog = repository.reflog()
    # A reflog also shows pulls, resets and checkouts, but it can be switched off or expire.
    has_reflog = bool(reflog) and reflog[-1].sha == repository.head and (not base or base in {m.sha for m in reflog})
    moves = reflog if has_reflog else held
    own = _own_moves(_after(moves, first, activity.opened_at), timeline, activity)

    later = _after(moves, base, seen_at)
    expected = previous = base or next((move.sha for move in reversed(moves[: len(moves) - len(later)])), None)
    for move in later:
        if move in own and previous == expected:
            expected = move.sha
        previous = move.sha

    made = {move.sha for move in own if move.made_it}
    own_commits = tuple(commit for commit in held if commit.sha in made)
    return Lineage(first, base, seen_at, repository.head, moved=expected != repository.head, own=own_commits)


def _after(moves: list[Move], sha: str | None, seen_at: float) -> list[Move]:
    """The moves since HEAD was seen at `sha`."""
    if sha is None:
        return [move for move in moves if move.at >= int(seen_at)]
    visits = [position for position, move in enumerate(moves) if move.sha == sha]
    earlier = [position for position in visits if moves[position].at <= seen_at]
    return moves[max(earlier, default=min(visits, default=-1)) + 1 :]


def _own_moves(moves: list[Move], timeline: Timeline, activity: Activity) -> set[Move]:
    windows = [window for window in activity.commands if may_move_head(window.call)]
    own = {move for move in moves if any(window.covers(move.at) for window in windows)}
    # Clocks can disagree, so a commit command with no commit in its time may still claim one, and only one.
    for window in windows:
        if commits(window.call) and not any(window.covers(move.at) for move in own):
            claims = (move for move in moves if move not in own and move.made_it and _claims(window, move, timeline))
            if claimed := next(claims, None):
                own.add(claimed)
    return own


def _claims(window: Window, commit: Move, timeline: Timeline) -> bool:
    """The command gave the commit's subject, or the commit was the next HEAD that Muse saw."""
    line = window.call.arguments.command or ""
    if commit.subject and re.search(rf"""[\s"'=]{re.escape(commit.subject)}(?:[\s"']|$)""", line):
        return True
    if _claims_by_message_file(window, commit, timeline):
        return True
    seen_next = next((sha for at, sha in timeline.heads if at >= window.end), None)
    return window.call.exit_code == 0 and seen_next is not None and commit.sha.startswith(seen_next)


def _claims_by_message_file(window: Window, commit: Move, timeline: Timeline) -> bool:
    """Whether `git commit -F` made the commit: by the message where the log has it, else by having succeeded."""
    call = window.call
    is_here = timeline.workspace_of(call) == timeline.workspace
    for _, invocation in git_calls(call, "commit", timeline.workspace) if timeline.workspace and is_here else ():
        for name in Arguments(unbundled(invocation.words, _FILE_OPTIONS), _FILE_OPTIONS).values(*_FILE_OPTIONS):
            message = invocation.stdin if name == "-" else _last_written(name, timeline, before=window.start)
            if message:
                return " ".join(message.split()).startswith(" ".join(commit.subject.split()))
            return call.exit_code == 0 and not invocation.masked
    return False


def _last_written(name: str, timeline: Timeline, *, before: float) -> str | None:
    """The text of a file, if the last call that names it wrote all of it."""
    name = posixpath.basename(name)
    earlier = (call.arguments for call in reversed(timeline.calls) if (call.began_at or before) < before)
    naming = (each for each in earlier if posixpath.basename(each.path or "") == name or name in (each.command or ""))
    return next((arguments.content for arguments in naming), None)
