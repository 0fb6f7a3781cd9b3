"""Reads, for the fold, the test output that a log holds only in part."""

from collections.abc import Callable
from pathlib import Path

from muse_exporter.agents.adapter import OnEvent
from muse_exporter.agents.watched import AGENT
from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.handlers import apply
from muse_exporter.model.events import Event, OutputSaved, TaskEnded
from muse_exporter.probes.output import find_spool, full_output_counts


def folding_with_saved_output(
    agent: AgentFold, folder: str | None, watch: Callable[[AgentFold, Event], None] | None
) -> OnEvent:
    """Folds each event, after giving each test command that it may close the counts in its saved output."""
    calls = agent.calls

    def fold(event: Event, alive_at: float) -> None:
        if watch is not None:
            watch(agent, event)
        if type(event) is TaskEnded:
            calls.task_is_ending(event.task_id)
        while calls.uncounted and type(event) is not OutputSaved:  # which may yet name the file
            _count(calls.uncounted.pop(), folder)
        apply(agent, event, alive_at)

    return fold


def _count(current: CallInProgress, folder: str | None) -> None:
    call = current.call
    path = current.saved_output or (call.task_id and AGENT.store.saved_output(call.task_id, call.call_id))
    if folder and current.is_monitor and (spool := find_spool(folder, call.task_id, call.call_id)):
        path = spool.relative
    if folder and path and call.command:
        current.saved_counts = full_output_counts(Path(folder), path, call.command.runner)
