"""What a Prometheus rule consists of. A rule's `why` becomes the comment above it, and times are in seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from muse_exporter.model.alerts import Severity

# The `keep_firing_for` that bridges a scrape which lands between two rules, or arrives in halves.
SCRAPE_GAP = 15


@dataclass(frozen=True)
class SharedAnnotations:
    """Annotations of many alerts, which the file spells out once, under a YAML anchor."""

    anchor: str
    annotations: Mapping[str, str]
    why: str = ""


@dataclass(frozen=True)
class Record:
    """A recording rule."""

    name: str
    expr: str
    why: str = ""


@dataclass(frozen=True, kw_only=True)
class Alert:
    """An alerting rule. Its runbook is the file of its name in alerts/runbooks."""

    name: str
    expr: str
    severity: Severity
    summary: str
    advice: str
    description: str = ""
    shared: SharedAnnotations | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    delay: int = 0
    keep_firing_for: int = 0
    why: str = ""
