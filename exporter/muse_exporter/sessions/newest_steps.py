"""The steps of a long session that ended last, which its page shows until it has read the logs for itself."""

import heapq

from muse_exporter.model.steps import FoldOutput, Run, Step

KEPT = 50
LONG_SESSION = 500
"""Steps. The page of a shorter session reads it in a moment."""


class NewestSteps:
    """Keeps them by their ends, since a worker's log is read after its parent's. Any thread may call `of_run`."""

    def __init__(self) -> None:
        self._seen = 0
        self._heap: list[tuple[float, int, Step]] = []

    def add(self, output: FoldOutput) -> None:
        if isinstance(output, Step) and not isinstance(output, Run):  # a later record may reopen a run
            self._seen += 1
            push = heapq.heappush if len(self._heap) < KEPT else heapq.heappushpop
            push(self._heap, (output.ended_at or output.started_at, self._seen, output))

    def drop_if_short(self) -> None:
        """Call it once the logs are read to their end, so that thousands of short sessions keep no steps."""
        if self._seen < LONG_SESSION:
            self._heap.clear()

    def of_run(self, run_id: str | None) -> list[Step]:
        return [step for _, _, step in sorted(self._heap) if step.run_id == run_id]
