"""Work beside the main agent's: other sessions in its workspace, and its own subagents' results."""

from collections.abc import Iterable
from pathlib import Path

from muse_exporter import privacy
from muse_exporter.model.advice import OtherSession, StaleSubagent
from muse_exporter.model.events import Action
from muse_exporter.model.steps import Call, Worker
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.recovery.workspace.changed_files import BOOKKEEPING_FOLDERS, locate, may_have_landed, working_tree_of
from muse_exporter.recovery.workspace.commits import Lineage
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views.quoting import count, short


def is_edit(call: Call) -> bool:
    """By a tool, or by a command such as `sed -i`."""
    if call.action is Action.EDIT:
        is_bookkeeping = any(part in BOOKKEEPING_FOLDERS for part in (call.arguments.path or "").split("/")[-3:-1])
        return may_have_landed(call) and not is_bookkeeping
    return call.began_at is not None and call.command is not None and call.command.edits_files


def other_sessions(timeline: Timeline, workspace: Path, neighbours: Iterable[Timeline]) -> tuple[OtherSession, ...]:
    since = timeline.opened_at or 0.0
    return tuple(
        OtherSession(
            session_id=other.report.session_id,
            session_name=other.report.session_name,
            state=other.report.state.value,
            wrote=any(_wrote(call, other, workspace) for call in other.calls if _ran_since(call, since)),
        )
        for other in neighbours
        if other.report.active_at >= since or other.report.is_alive_at_work
    )


def _ran_since(call: Call, since: float) -> bool:
    return call.began_at is not None and (call.ended_at or call.began_at) >= since


def _wrote(call: Call, session: Timeline, workspace: Path) -> bool:
    if not (is_edit(call) or (call.command and call.command.commits)):
        return False
    path = locate(call.arguments.path or call.arguments.workdir or ".", workspace, session.workspace_of(call))
    # A worktree or a repository of its own may lie inside this one's folder.
    return path is not None and working_tree_of(workspace / path) == working_tree_of(workspace)


def stale_subagents(timeline: Timeline, lineage: Lineage) -> tuple[StaleSubagent, ...]:
    reported = [step for step in timeline.steps if isinstance(step, Worker) and step.outcome is Outcome.OK]
    edits = [call for call in timeline.calls if is_edit(call)]
    return tuple(
        StaleSubagent(
            subagent_id=privacy.name(worker.subagent_id),
            session_id=privacy.name(worker.child_session_id) if worker.child_session_id else None,
            role=worker.label,
            base_sha=privacy.name(worker.base_sha) if worker.base_sha else None,
            reason=reason,
        )
        for worker in reported
        if (reason := _older_base(worker, lineage) or _later_edits(worker, edits))
    )


def _older_base(worker: Worker, lineage: Lineage) -> str | None:
    if not worker.base_sha or not lineage.head or lineage.head.startswith(worker.base_sha):
        return None
    # Muse does not look at HEAD in mid-run, so the session may have committed between that look and the spawn.
    if any(commit.sha == lineage.head and commit.at + 1 <= worker.started_at for commit in lineage.own):
        return None
    return f"it worked on {short(privacy.name(worker.base_sha))}, and HEAD is now {short(lineage.head)}"


def _later_edits(worker: Worker, edits: list[Call]) -> str | None:
    later = [edit for edit in edits if edit.log_id != worker.child_session_id and _ran_since(edit, worker.started_at)]
    return f"{count(len(later), 'edit')} came after it began" if later else None
