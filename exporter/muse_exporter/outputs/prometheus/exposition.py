"""Prometheus's text format, at a cost that stays low as sessions multiply."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, Sample
from prometheus_client.utils import floatToGoString

Labels = tuple[str | None, ...]

_number: Callable[[float], str] = lru_cache(maxsize=4096)(floatToGoString)  # few change between two scrapes


class Gauge(NamedTuple):
    """A gauge's definition, and the value for each set of its labels."""

    name: str
    help: str
    labels: tuple[str, ...]
    samples: Iterable[tuple[Labels, float]]


class GaugeWriter:
    """prometheus-client writes each series' name and labels once. They are kept for as long as the series lasts."""

    def __init__(self) -> None:
        self._headers: dict[str, str] = {}
        self._series: dict[str, dict[Labels, str]] = {}

    def write(self, gauges: Iterable[Gauge]) -> bytes:
        return "".join([line for gauge in gauges for line in self._lines(gauge)]).encode()

    def _lines(self, gauge: Gauge) -> list[str]:
        samples, known = dict(gauge.samples), self._series.get(gauge.name, {})
        if samples.keys() != known.keys() or gauge.name not in self._headers:
            known |= self._render(gauge, [labels for labels in samples if labels not in known])
            self._series[gauge.name] = {labels: known[labels] for labels in samples}
        return [self._headers[gauge.name], *[f"{known[each]} {_number(value)}\n" for each, value in samples.items()]]

    def _render(self, gauge: Gauge, new: list[Labels]) -> dict[Labels, str]:
        """Notes the gauge's header, and returns the name and labels of each new series."""
        family = GaugeMetricFamily(gauge.name, gauge.help, labels=gauge.labels)
        for labels in new:
            family.add_metric([value or "" for value in labels], 0)
        help_line, type_line, *lines, _ = text_of([family]).decode().split("\n")
        self._headers[gauge.name] = f"{help_line}\n{type_line}\n"
        return {labels: line.rpartition(" ")[0] for labels, line in zip(new, lines, strict=True)}


class FamilyWriter:
    """Writes counters, histograms and the like, and renders a family again only when its samples have changed."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[list[Sample], bytes]] = {}

    def write(self, families: Iterable[Metric]) -> bytes:
        return b"".join(map(self._text, families))

    def _text(self, family: Metric) -> bytes:
        last = self._last.get(family.name)
        if last is None or last[0] != family.samples:
            last = self._last[family.name] = family.samples, text_of([family])
        return last[1]


def text_of(metrics: Iterable[Metric]) -> bytes:
    return generate_latest(_Collected(metrics))


class _Collected(NamedTuple):
    metrics: Iterable[Metric]

    def collect(self) -> Iterator[Metric]:
        return iter(self.metrics)
