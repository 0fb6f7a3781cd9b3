"""Counts the token totals that a log states for a whole run, without counting any token twice."""

from collections.abc import Iterator

from msgspec.structs import astuple

from muse_exporter.model.cost import Usage
from muse_exporter.model.events import RunUsageStated


class StatedUsage:
    """Remembers what has been counted for the latest run that has a total or a model call."""

    def __init__(self) -> None:
        self.itemised_run: str | None = None
        """The latest run whose model calls were counted one by one. Its total only repeats them."""
        self._run: str | None = None
        self._counted: dict[str | None, Usage] = {}

    def uncounted(self, run_key: str, event: RunUsageStated) -> Iterator[tuple[str | None, Usage]]:
        """What a total adds, by model, to the run's earlier ones."""
        if run_key == self.itemised_run:
            return
        if run_key != self._run:
            self._run, self._counted = run_key, {}
        for model, total in event.by_model:
            counted = self._counted.get(model, Usage())
            more = Usage(*(max(0, new - old) for new, old in zip(astuple(total), astuple(counted), strict=True)))
            self._counted[model] = counted + more
            yield model, more
