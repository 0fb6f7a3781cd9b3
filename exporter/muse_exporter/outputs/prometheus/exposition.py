"""Prometheus's text format, at a cost that stays low as sessions multiply."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.utils import floatToGoString

Labels = tuple[str | None, ...]

_number: Callable[[float], str] = lru_cache(maxsize=4096)(floatToGoString)  # few change between two scrapes


class Gauge(NamedTuple):
    """A gauge's definition, and the value for each set of its labels."""

    name: str
    help: str
    labels: tuple[str, ...]
    samples: Iterable[tuple[Labels, float]]


class TextWriter:
    """Has prometheus-client write each series' name and labels once, and keeps them for as long as the series lasts."""

    def __init__(self) -> None:
        self._headers: dict[str, str] = {}
        self._series: dict[str, dict[Labels, str]] = {}

    def write(self, families: Iterable[Gauge | Metric]) -> bytes:
        return "".join([line for family in families for line in self._lines(family)]).encode()

    def _lines(self, family: Gauge | Metric) -> list[str]:
        samples, known = _values_of(family), self._series.get(family.name, {})
        if samples.keys() != known.keys() or family.name not in self._headers:
            known |= self._render(family, [labels for labels in samples if labels not in known])
            self._series[family.name] = {labels: known[labels] for labels in samples}
        return [self._headers[family.name], *[f"{known[each]} {_number(value)}\n" for each, value in samples.items()]]

    def _render(self, family: Gauge | Metric, new: list[Labels]) -> dict[Labels, str]:
        """Notes the family's header, and returns the name and labels of at least the new series."""
        if isinstance(family, Gauge):
            family = GaugeMetricFamily(family.name, family.help, labels=family.labels)
            for labels in new:
                family.add_metric([value or "" for value in labels], 0)
        else:
            new = list(_values_of(family))
        help_line, type_line, *lines, _ = text_of([family]).decode().split("\n")
        self._headers[family.name] = f"{help_line}\n{type_line}\n"
        return {labels: line.rpartition(" ")[0] for labels, line in zip(new, lines, strict=True)}


def _values_of(family: Gauge | Metric) -> dict[Labels, float]:
    if isinstance(family, Gauge):
        return dict(family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in family.samples}


def text_of(metrics: Iterable[Metric]) -> bytes:
    return generate_latest(_Collected(metrics))


class _Collected(NamedTuple):
    metrics: Iterable[Metric]

    def collect(self) -> Iterator[Metric]:
        return iter(self.metrics)
