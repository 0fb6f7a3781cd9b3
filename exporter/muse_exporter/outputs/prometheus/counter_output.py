"""The ledger's output that keeps the counters and histograms."""

from collections.abc import Callable
from functools import partial

from muse_exporter.outputs.prometheus.counting import restore_totals, tally_of
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.records import Records


class CounterOutput:
    """Adds each entry to the totals, and saves those that moved."""

    def __init__(self, records: Records) -> None:
        self.totals = restore_totals(records.totals())
        self._records = records

    def stage(self, entry: Entry) -> Callable[[], None]:
        return partial(self.totals.merge, tally_of(entry))

    @property
    def has_unsaved(self) -> bool:
        return self.totals.has_unsaved

    def write(self, now: float) -> None:
        self._records.save_totals(self.totals.unsaved())

    def mark_saved(self) -> None:
        self.totals.mark_saved()
