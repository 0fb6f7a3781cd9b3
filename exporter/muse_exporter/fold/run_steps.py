"""Opens and closes the step of each of one agent's runs. At most one is open."""

from collections.abc import Iterator
from copy import copy

from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.session_facts import SessionFacts
from muse_exporter.model.events import RunEnded
from muse_exporter.model.steps import Run, Worker
from muse_exporter.model.vocabulary import Outcome

_REMEMBERED_RUNS = 256


class Runs:
    """One agent's recent runs, by the ids in its log."""

    def __init__(self, context: FoldContext, worker: Worker | None) -> None:
        self.latest: Run | None = None
        self.latest_id: str | None = None
        self._emit = context.emit
        self._agent_name = context.agent_name
        self._worker = worker
        self._by_id: dict[str, Run] = {}
        self._emitted: set[str] = set()

    def __iter__(self) -> Iterator[Run]:
        """The recent runs as they stand now."""
        return iter(self._by_id.values())

    @property
    def is_open(self) -> bool:
        return self.latest is not None and self.latest.outcome is None

    @property
    def owes_span(self) -> bool:
        """Whether the latest run is still to be emitted. A worker's span comes from its parent's log."""
        return self._worker is None and self.latest_id not in self._emitted

    def get(self, logged_id: str | None) -> Run | None:
        return self.latest if logged_id is None or logged_id == self.latest_id else self._by_id.get(logged_id)

    def start(self, logged_id: str, at: float, facts: SessionFacts) -> Run:
        # A worker's steps hang under its span, in its parent's trace.
        key, run_id = (self._worker.key, self._worker.run_id) if self._worker else (logged_id, logged_id)
        run = self._by_id[logged_id] = Run(
            key=key, parent_key=None, run_id=run_id, started_at=at, agent=self._agent_name, model=facts.model
        )
        run.workspace, run.branch, run.muse_version = facts.workspace, facts.branch, facts.muse_version
        self.latest, self.latest_id = run, logged_id
        if len(self._by_id) > _REMEMBERED_RUNS:
            oldest = next(iter(self._by_id))
            del self._by_id[oldest]
            self._emitted.discard(oldest)
        return run

    def reopen(self, logged_id: str | None) -> None:
        """Opens a run again that seemed to be over, because work goes on under it."""
        self.latest_id = logged_id or self.latest_id or ""
        self.latest = self._by_id[self.latest_id]
        self.latest.outcome = self.latest.ended_at = None

    def end(self, at: float, ending: RunEnded | None = None) -> None:
        """Closes the latest run. Without a record of its ending, the outcome is unknown."""
        run = self.latest
        assert run is not None
        run.verdict, run.reason = (ending.verdict, ending.reason) if ending else (None, None)
        run.close(ending.outcome if ending else Outcome.UNKNOWN, at)
        if self.owes_span:
            self._emitted.add(self.latest_id or "")
            self._emit(copy(run))  # a later record may reopen the run or bring its verdict, but a span is final
