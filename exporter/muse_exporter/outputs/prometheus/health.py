"""The exporter's metrics about itself, so that telemetry never stops without a word."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from muse_exporter import __version__
from muse_exporter.storage.outbox import OutboxStats


@dataclass(frozen=True, slots=True)
class Health:
    """How the tracker fares, as of its latest pass."""

    last_pass_at: float = 0.0
    last_pass_age: float = 0.0
    lag_bytes: int = 0
    visible_evidence: Mapping[str, bool] = field(default_factory=dict)
    sessions: Mapping[str, int] = field(default_factory=dict)
    problems: int = 0
    state_writable: bool = True


def health_metrics(health: Health, host: str, external_url: str) -> Iterator[Metric]:
    labels = {"version": __version__, "host": host, "external_url": external_url}
    info = GaugeMetricFamily("muse_exporter_build_info", "Which exporter this is.", labels=list(labels))
    info.add_metric(list(labels.values()), 1)
    yield info
    yield _gauge("last_pass_timestamp_seconds", "When the tailer last completed a pass.", health.last_pass_at)
    yield _gauge("last_pass_age_seconds", "Time since the tailer last completed a pass.", health.last_pass_age)
    yield _gauge("lag_bytes", "Written by Muse and not read yet.", health.lag_bytes)
    yield _gauge("problems", "Unreadable lines and files that are listed now.", health.problems)
    yield _gauge("state_writable", "Whether the last write of the state file succeeded.", health.state_writable)
    yield _gauges("evidence_visible", "Whether a kind of evidence can be seen.", "kind", health.visible_evidence)
    yield _gauges("sessions", "Sessions by whether they are exported.", "status", health.sessions)


def outbox_metrics(stats: OutboxStats, now: float) -> Iterator[Metric]:
    age = max(0.0, now - stats.oldest_queued_at) if stats.oldest_queued_at else 0
    yield _gauge("spans_pending", "Spans waiting in the outbox.", stats.pending)
    yield _gauge("spans_set_aside", "Spans that the backend keeps failing on.", stats.set_aside)
    yield _gauge("oldest_pending_span_age_seconds", "How long the oldest pending span has waited.", age)
    yield CounterMetricFamily("muse_exporter_spans_sent_total", "Spans that the backend accepted.", value=stats.sent)
    dropped = CounterMetricFamily("muse_exporter_spans_dropped_total", "Spans lost for good.", labels=["reason"])
    for reason, count in stats.dropped.items():
        dropped.add_metric([reason], count)
    yield dropped


def _gauge(name: str, help_text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"muse_exporter_{name}", help_text, value=value)


def _gauges(name: str, help_text: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"muse_exporter_{name}", help_text, labels=[label])
    for label_value, value in values.items():
        family.add_metric([label_value], value)
    return family
