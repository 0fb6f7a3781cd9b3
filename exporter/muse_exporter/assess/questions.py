"""Makes a blocker of each `ask` that waits."""

from collections.abc import Iterator

from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import Blocker, Subagent
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.steps import ASK_PROGRAM
from muse_exporter.model.vocabulary import BlockerKind

_OUT_OF_SIGHT = (
    "The agent has run `muse-exporter ask`, but this exporter cannot see the workspace that holds the question. "
    "Read it with `muse-exporter status` and answer it with `muse-exporter answer`, where the agent runs."
)


def asked_blockers(log: Snapshot, evidence: Evidence) -> Iterator[Blocker]:
    """A worker's question stops the session until some agent makes another call."""
    for question_id, asker, since, check_in, _ in evidence.questions:
        worker = None if asker == log.session_id else Subagent(asker, "subagent")
        stops = worker is None or log.last_call_at <= since
        yield Blocker(BlockerKind.QUESTION, since, check_in.about_to, "check-in", check_in, stops, worker, question_id)
    if not evidence.sees_workspace and not evidence.questions:
        for call in log.open_calls:
            if call.label == ASK_PROGRAM and call.is_running:
                yield Blocker(BlockerKind.QUESTION, call.since, _OUT_OF_SIGHT, "check-in")
