"""Counters and histograms whose values outlive the process, which prometheus-client's own do not."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from muse_exporter.model.cost import DIGITS

MAX_LABEL_VALUES = 50
OVERFLOW = "other"
_SUM = "sum"


class Total(NamedTuple):
    """The definition of a counter or a histogram."""

    name: str
    help: str
    labels: tuple[str, ...] = ()
    buckets: tuple[float, ...] = ()
    """Given for a histogram."""


Labels = tuple[str, ...]
_Series = tuple[str, Labels, str]
"""The metric, its labels, and for a histogram a bucket's bound or `sum`."""


class Tally(dict[_Series, float]):
    """Increments that have not been added to the totals yet."""

    def expect(self, total: Total, *labels: str) -> None:
        """Starts a series at 0, so that `increase()` sees its first step."""
        self._add((total.name, labels, _SUM if total.buckets else ""), 0)

    def add(self, total: Total, *labels: str, amount: float = 1) -> None:
        self._add((total.name, labels, ""), amount)

    def observe(self, total: Total, *labels: str, seconds: float) -> None:
        self._add((total.name, labels, _bounds(total)[bisect_left(total.buckets, seconds)]), 1)
        self._add((total.name, labels, _SUM), seconds)

    def _add(self, series: _Series, amount: float) -> None:
        self[series] = self.get(series, 0.0) + amount


class Totals:
    """The value of every series. One thread merges; any may collect."""

    def __init__(
        self, definitions: Iterable[Total], saved: Mapping[str, float], is_built_in: Callable[[str], bool]
    ) -> None:
        """`is_built_in` tells the label values, of a fixed set, that never overflow."""
        self._is_built_in = is_built_in
        self._definitions = list(definitions)
        self._values: dict[_Series, float] = {}
        self._unsaved: set[_Series] = set()
        self._label_values: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        for series, value in saved.items():
            name, labels, part = json.loads(series)
            self._values[name, tuple(labels), part] = value
            for position, label in enumerate(labels):
                self._label_values[name, position].update({label} - {OVERFLOW})

    def merge(self, tally: Tally) -> None:
        for (name, labels, part), amount in tally.items():
            series = name, self._admit(name, labels), part
            if amount or series not in self._values:
                self._values[series] = self._values.get(series, 0.0) + amount
                self._unsaved.add(series)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def unsaved(self) -> dict[str, float]:
        return {json.dumps(series): self._values[series] for series in self._unsaved}

    def mark_saved(self) -> None:
        self._unsaved.clear()

    def collect(self) -> Iterator[Metric]:
        by_metric: defaultdict[str, defaultdict[Labels, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for (name, labels, part), value in sorted(self._values.copy().items()):
            by_metric[name][labels][part] = value
        for total in self._definitions:
            yield (_histogram if total.buckets else _counter)(total, by_metric[total.name])

    def _admit(self, name: str, labels: Iterable[str]) -> Labels:
        """Turns the values of a label that has too many into `other`."""
        admitted = []
        for position, value in enumerate(labels):
            known = self._label_values[name, position]
            if value != OVERFLOW and (len(known) < MAX_LABEL_VALUES or self._is_built_in(value)):
                known.add(value)
            admitted.append(str(value) if value in known else OVERFLOW)
        return tuple(admitted)


@cache
def _bounds(total: Total) -> list[str]:
    return [*map(floatToGoString, total.buckets), "+Inf"]


def _counter(total: Total, series: Mapping[Labels, Mapping[str, float]]) -> Metric:
    family = CounterMetricFamily(total.name, total.help, labels=total.labels)
    for labels, parts in series.items():
        family.add_metric(labels, round(parts[""], DIGITS))
    return family


def _histogram(total: Total, series: Mapping[Labels, Mapping[str, float]]) -> Metric:
    family, bounds = HistogramMetricFamily(total.name, total.help, labels=total.labels), _bounds(total)
    for labels, parts in series.items():
        counts = accumulate(parts.get(bound, 0.0) for bound in bounds)
        family.add_metric(labels, list(zip(bounds, counts, strict=True)), parts.get(_SUM, 0.0))
    return family
