"""Finds the other sessions in a session's workspace, and whether they wrote there."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from muse_exporter.model.advice import OtherSession
from muse_exporter.model.steps import Call
from muse_exporter.recovery.call_kinds import commits, is_edit, ran_since
from muse_exporter.recovery.workspace.working_tree import locate, working_tree_of
from muse_exporter.sessions.reading import load_timelines
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import Settings


def load_neighbours(timeline: Timeline, settings: Settings) -> list[Timeline]:
    """Reads the other sessions in its workspace, back to those that the alerts still covered when it opened."""
    if timeline.workspace is None:
        return []
    # `serve` also runs while one of its folders is missing.
    present = replace(settings, logs=tuple(filter(os.path.exists, settings.logs)), progress=())
    found = load_timelines(present, workspace=timeline.workspace, since=(timeline.opened_at or 0.0) - settings.retain)
    return [other for other in found if other.report.session_id != timeline.report.session_id]


def shares_tree(other: Timeline, timeline: Timeline) -> bool:
    """Whether both work in one repository. A session in the home folder, or in a nested one, pushes something else."""
    trees = [working_tree_of(folder) or folder for folder in (other.workspace, timeline.workspace) if folder]
    return trees[0] == trees[-1]


def other_sessions(workspace: Path, neighbours: Iterable[Timeline], since: float) -> Iterator[OtherSession]:
    """Describes the neighbours that were active after `since`."""
    for other in neighbours:
        report = other.report
        if report.active_at >= since or report.is_alive_at_work:
            wrote = any(_wrote(call, other, workspace) for call in other.calls if ran_since(call, since))
            yield OtherSession(report.session_id, report.session_name, report.state.value, wrote)


def _wrote(call: Call, session: Timeline, workspace: Path) -> bool:
    if not (is_edit(call) or commits(call)):
        return False
    path = locate(call.arguments.path or call.arguments.workdir or ".", workspace, session.workspace_of(call))
    # A worktree or a repository of its own may lie inside this one's folder.
    return path is not None and working_tree_of(workspace / path) == working_tree_of(workspace)
