"""What is known about a session from outside its log. Times are Unix seconds."""

from dataclasses import dataclass, field

from muse_exporter.model.ci import Ci
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.question import Question
from muse_exporter.model.stall import Printing
from muse_exporter.model.supervision import Supervision
from muse_exporter.model.vocabulary import Liveness, TestCounts


@dataclass(frozen=True, slots=True)
class ProcessEvidence:
    """What the process table and the lock file show of a session's process."""

    liveness: Liveness = Liveness.UNKNOWN
    pid: int | None = None
    host: str | None = None
    """The host that the lock file names."""
    cpu_active_at: float | None = None
    """When an open command's own processes last computed."""
    cpu_seconds: float | None = None
    memory_bytes: int | None = None
    open_files: int | None = None
    is_headless: bool = False
    """Whether it is known to have no terminal in which a person could answer."""
    is_supervised: bool = False
    """Whether `run` watches it, rather than `serve`."""
    supervision: Supervision = field(default_factory=Supervision)


@dataclass(frozen=True, slots=True)
class GitEvidence:
    """Where a workspace's repository stands."""

    root: str
    """The top of the working tree."""
    branch: str | None = None
    head_sha: str | None = None
    committed_at: float | None = None


@dataclass(frozen=True, slots=True)
class LiveOutput:
    """What Muse's spool files show of the commands that are running."""

    written_at: float | None = None
    tests: TestCounts | None = None
    tests_at: float | None = None
    printing: Printing | None = None
    """None where no spool file has anything in it."""


@dataclass(frozen=True, slots=True)
class WakeGrace:
    """The host slept, so silence says nothing about a run that was live when it did."""

    slept_at: float
    woke_at: float
    until: float


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that the probes and progress records say about one session."""

    process: ProcessEvidence = field(default_factory=ProcessEvidence)
    output: LiveOutput = field(default_factory=LiveOutput)
    progress: ProgressRecord | None = None
    worker_progress: tuple[ProgressRecord, ...] = ()
    """Of workers at work, whose commands may know only the worker's session id."""
    questions: tuple[Question, ...] = ()
    """Of the main agent and of workers at work."""
    sees_workspace: bool = True
    """False where a call is open in a workspace that is not there, as in a container without that mount."""
    git: GitEvidence | None = None
    ci: Ci | None = None
    grace: WakeGrace | None = None

    @property
    def records(self) -> tuple[ProgressRecord, ...]:
        return (self.progress, *self.worker_progress) if self.progress else self.worker_progress
