"""The settings and their defaults. A field with a type from `values` is a setting. Durations are seconds."""

import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings import values
from muse_exporter.xdg import default_state_dir

THRESHOLDS = ("overdue_after", "stale_after", "approval_deadline", "command_deadline", "run_deadline")


@dataclass(frozen=True)
class Lane:
    """A group of workspaces or models, with its own thresholds and notification channels."""

    name: str = "default"
    workspaces: values.Texts = ()
    models: values.Texts = ()
    overdue_after: values.Duration = 10 * MINUTE
    stale_after: values.Duration = 20 * MINUTE
    approval_deadline: values.Duration = 30 * MINUTE
    command_deadline: values.Duration = 2 * HOUR
    run_deadline: values.Duration = 12 * HOUR
    budget_usd: values.Budget | None = None
    """What one session may cost."""
    notify: values.Channels | None = None
    """None where it is not set, which leaves the choice to `serve`."""
    escalate: values.Channels | None = None
    """The second reviewer, who is told of a wait that is past `approval_deadline`."""

    def covers(self, workspace: str | None, model: str | None) -> bool:
        """Whether a session matches every kind of pattern that the lane lists. A folder covers those below it."""
        folders = [*self.workspaces, *(f"{pattern.rstrip('/')}/*" for pattern in self.workspaces)]
        return _matches(workspace, folders) and _matches(model, list(self.models))


def _matches(value: str | None, patterns: list[str]) -> bool:
    return not patterns or (value is not None and any(fnmatchcase(value, pattern) for pattern in patterns))


@dataclass(frozen=True)
class CommandPatterns:
    """The user's own commands, as globs over a command's first words. They outrank the built-in rules."""

    tests: values.Texts = ()
    checks: values.Texts = ()
    servers: values.Texts = ()
    harmless: values.Texts = ()
    effects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Patterns by kind of outside effect, such as `deploy`."""


@dataclass(frozen=True)
class Rates:
    """What a model costs, in US dollars per million tokens. Cached input without a rate costs the same as any."""

    input: values.Price
    output: values.Price
    cache_read: values.Price | None = None
    cache_write: values.Price | None = None


@dataclass(frozen=True)
class Settings:
    """All that the user configured, checked and with absolute paths."""

    config_file: Path | None = None
    """Set only when a flag or variable named it."""
    logs: values.Paths = field(default_factory=lambda: (AGENT.store.default_root(),))
    progress: values.Paths = ()
    state_dir: values.OnePath = field(default_factory=default_state_dir)
    host: values.Text = field(default_factory=socket.gethostname)
    retain: values.Duration = 24 * HOUR
    wake_grace: values.Duration = 5 * MINUTE
    max_sessions: values.Count = 500

    content: values.ContentLevel = Content.METADATA
    allowed_url_hosts: values.Names = ()

    listen: values.ListenAddress = values.Address("127.0.0.1", 19477)  # noqa: RUF009 (immutable)
    external_url: values.PublicUrl | None = None
    token: values.Text | None = field(default=None, repr=False)
    trace_url: values.TraceUrl | None = None
    """A link to the user's trace backend, with `{trace_id}` in it."""

    otlp_endpoint: values.Url | None = None
    otlp_endpoint_from_file: bool = False
    """If so, the standard OTEL_* variables outrank it."""
    outbox_max_mb: values.Count = 256

    notify_after: values.Duration = MINUTE
    notify_repeat: values.Duration = 4 * HOUR
    finished_after: values.Duration = 5 * MINUTE

    github_repo: values.Repositories = ()
    github_comment: values.Switch = False

    default_lane: Lane = field(default_factory=Lane)
    lanes: tuple[Lane, ...] = ()
    commands: CommandPatterns = field(default_factory=CommandPatterns)
    prices: Mapping[str, Rates] = field(default_factory=dict)
    """By a model's name or a glob. They outrank the listed prices."""

    @property
    def base_url(self) -> str:
        """Where a person's browser finds this exporter."""
        host = self.host if self.listen.host in ("0.0.0.0", "::") else self.listen.host
        return self.external_url or f"http://{self.listen._replace(host=host)}"

    def lane_for(self, workspace: str | None, model: str | None) -> Lane:
        return next((lane for lane in self.lanes if lane.covers(workspace, model)), self.default_lane)
