"""Finds subagents whose results are out of date, because the code changed after they began."""

from collections.abc import Iterator

from muse_exporter.model.advice import StaleSubagent
from muse_exporter.model.steps import Call, Worker
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.recovery.call_kinds import is_edit, ran_since
from muse_exporter.recovery.workspace.commits import Lineage
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views.quoting import short
from muse_exporter.words import counted


def stale_subagents(timeline: Timeline, lineage: Lineage) -> Iterator[StaleSubagent]:
    reported = [step for step in timeline.steps if isinstance(step, Worker) and step.outcome is Outcome.OK]
    edits = [call for call in timeline.calls if is_edit(call)]
    for worker in reported:
        if reason := _older_base(worker, lineage) or _later_edits(worker, edits):
            yield StaleSubagent(worker.subagent_id, worker.child_session_id, worker.role, worker.base_sha, reason)


def _older_base(worker: Worker, lineage: Lineage) -> str | None:
    if not worker.base_sha or not lineage.head or lineage.head.startswith(worker.base_sha):
        return None
    # Muse does not look at HEAD in mid-run, so the session may have committed between that look and the spawn.
    if any(commit.sha == lineage.head and commit.at + 1 <= worker.started_at for commit in lineage.own):
        return None
    return f"it worked on {short(worker.base_sha)}, and HEAD is now {short(lineage.head)}"


def _later_edits(worker: Worker, edits: list[Call]) -> str | None:
    later = [edit for edit in edits if edit.log_id != worker.child_session_id and ran_since(edit, worker.started_at)]
    return f"{counted(len(later), 'edit')} came after it began" if later else None
