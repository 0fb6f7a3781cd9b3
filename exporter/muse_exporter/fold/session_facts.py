"""What a log says about its session, apart from the work."""

from collections import deque
from dataclasses import dataclass, field

from muse_exporter.model import events

_KEPT_HEADS = 1000


@dataclass(slots=True)
class SessionFacts:
    """The session's name, workspace, model, process and commits, as last logged."""

    name: str | None = None
    workspace: str | None = None
    model: str | None = None
    muse_version: str | None = None
    pid: int | None = None
    tmux_pane: str | None = None
    branch: str | None = None
    base_sha: str | None = None
    heads: deque[tuple[float, str]] = field(default_factory=lambda: deque(maxlen=_KEPT_HEADS))
    opened_at: float = 0.0
    """When the latest process opened the session."""

    @property
    def head_sha(self) -> str | None:
        return self.heads[-1][1] if self.heads else None

    def take(self, event: events.Event) -> None:
        match event:
            case events.WorkspaceDescribed():
                self.workspace = event.workspace or self.workspace
                self.model = event.model or self.model
                self.muse_version = event.muse_version or self.muse_version
                self.opened_at = event.at
            case events.ProcessDescribed():
                self.workspace = self.workspace or event.cwd
                self.pid, self.tmux_pane, self.opened_at = event.pid, event.tmux_pane, event.at
            case events.BranchObserved():
                self.workspace = self.workspace or event.workspace
                self.branch = event.branch
                if event.commit is not None and event.commit != self.head_sha:
                    self.base_sha = self.base_sha or event.commit
                    self.heads.append((event.at, event.commit))
            case events.Renamed():
                self.name = event.name
            case events.ModelConfigured():
                self.model = event.model
