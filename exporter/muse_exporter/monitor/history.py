"""One session read again from the start, with every step kept, for waterfalls and recovery."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from muse_exporter.runs.report import SessionReport
from muse_exporter.runs.steps import Call, Run, Step
from muse_exporter.vocabulary import Problem


@dataclass(frozen=True)
class History:
    report: SessionReport
    log_paths: tuple[Path, ...]
    """The main log, then its children's. Empty for a job that has only a progress record."""
    steps: tuple[Step, ...]
    """Closed and open, by start. Work cut off by a lost or `gone` process has the outcome `unknown`."""
    workspace: Path | None
    """As logged, where the report's is redacted."""
    opened_at: float | None
    """The session's first record."""
    heads: tuple[tuple[float, str], ...]
    """Each commit that Muse observed, with the time."""
    losses: tuple[float, ...]
    """The last record before each loss of the process that cut work off."""
    has_real_times: bool
    """False for a `muse exec --json` capture with a fake clock: its steps' times must not be shown."""
    findings: Mapping[str, bool]
    """Whether an outside effect happened, by call id, as a person recorded it with `ack --call`."""
    problems: tuple[Problem, ...]

    @property
    def runs(self) -> list[Run]:
        return [step for step in self.steps if isinstance(step, Run)]

    @property
    def calls(self) -> list[Call]:
        return [step for step in self.steps if isinstance(step, Call)]
