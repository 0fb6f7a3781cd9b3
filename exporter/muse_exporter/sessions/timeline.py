"""One session with every step, for waterfalls and recovery, and the logs that are read again to make it."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import workspace_path
from muse_exporter.model.steps import Call, Run, Step
from muse_exporter.model.vocabulary import Liveness, Outcome, Problem
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SLICE_BYTES, SessionLogs
from muse_exporter.storage.read_batch import ALL_IS_NEW, NOTHING_IS_NEW
from muse_exporter.storage.records import Answers


class Reading:
    """Stands for one reading of a session's logs, in whose timelines `closed` only grows."""


@dataclass(frozen=True)
class Timeline:
    """All that a session has done, with its report."""

    report: SessionReport
    logs: tuple[str, ...]
    """The main log, then its children's. Empty for a job that has only a progress record."""
    closed: tuple[Step, ...]
    """In the order in which they closed."""
    unsettled: tuple[Step, ...]
    """The open steps, those cut off by a lost or `gone` process with the outcome `unknown`, and the recent runs."""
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
    call_answers: Mapping[str, bool]
    """Whether an outside effect happened, by call id, as a person recorded it with `ack --call`."""
    problems: tuple[Problem, ...]
    worker_workspaces: Mapping[str, str | None] = field(default_factory=dict)
    """As logged, by log id."""
    reading: Reading = field(default_factory=Reading)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Closed and open, by start."""
        steps = {step.key: step for step in (*self.closed, *self.unsettled)}
        return tuple(sorted(steps.values(), key=lambda step: step.started_at))

    @property
    def log_paths(self) -> tuple[Path, ...]:
        return tuple(map(Path, self.logs))

    @property
    def runs(self) -> list[Run]:
        return [step for step in self.steps if isinstance(step, Run)]

    @property
    def latest_run(self) -> Run | None:
        """The run that the report describes, which idle wake-ups may have followed."""
        return next((run for run in reversed(self.runs) if run.run_id == self.report.run_id), None)

    @property
    def completions(self) -> list[float]:
        """When runs completed, but for idle wake-ups, which deal with nothing."""
        return [run.ended_at for run in self.runs if run.outcome is Outcome.OK and run.ended_at and not run.is_idle]

    @property
    def calls(self) -> list[Call]:
        return [step for step in self.steps if isinstance(step, Call)]

    def workspace_of(self, call: Call) -> Path | None:
        """Where its relative paths start."""
        return workspace_path(self.worker_workspaces.get(call.log_id)) or self.workspace

    @classmethod
    def of_job(cls, report: SessionReport) -> "Timeline":
        return cls(report, (), (), (), None, report.started_at, (), (), True, {}, ())


class Preview(NamedTuple):
    """What the tracker knows of a session, for as long as its timeline is being read."""

    report: SessionReport | None
    """None for a session that is not listed, since none is judged from the middle of its log."""
    bytes_read: int
    size: int
    """Of the main log."""


class TimelineLogs(SessionLogs):
    """Logs that keep the closed steps that a live fold lets go of. Reading on costs only what was appended."""

    def __init__(self, path: str, rules: Rules, *, keep_steps: bool = True) -> None:
        super().__init__(path, rules._replace(resume_point=ALL_IS_NEW if keep_steps else NOTHING_IS_NEW))

    def _start_over(self) -> None:
        super()._start_over()
        self.forget()

    def forget(self) -> None:
        """Frees the closed steps at once. The logs refer to themselves, and so wait for the garbage collector."""
        self.closed: list[Step] = []
        self._reading = Reading()

    def poll(self, now: float, limit: int = SLICE_BYTES) -> bool:
        rewrites, changed, batch = self.rewrites, super().poll(now, limit), self.take_batch()
        if batch and self.rewrites == rewrites:
            self.closed += (step for step in batch.outputs if isinstance(step, Step))
        return changed

    def timeline(self, report: SessionReport, answers: Answers) -> Timeline:
        """The steps so far, beside a report on the same session."""
        return replace(timeline_of(self, report, answers, self._reading), closed=tuple(self.closed))


def timeline_of(
    logs: SessionLogs, report: SessionReport, answers: Answers, reading: Reading, ended_runs: Iterable[Run] = ()
) -> Timeline:
    """All of a timeline that the fold holds, which is all but the closed steps."""
    family = logs.family
    abandoned = family.abandoned_steps(process_gone=report.process.liveness is Liveness.GONE)
    runs = map(copy, (*ended_runs, *family.main.runs))  # one may have gone on after its span was made
    unsettled = {step.key: step for step in (*runs, *family.open_steps(), *abandoned)}
    return Timeline(
        report=report,
        logs=tuple(log.path for log in logs),
        closed=(),
        unsettled=tuple(unsettled.values()),
        workspace=workspace_path(family.main.facts.workspace),
        opened_at=logs.main.reader.first_at,
        heads=tuple(family.main.facts.heads),
        losses=tuple(loss.last_alive_at for loss in sorted({*family.main.losses, *family.losses_of_workers()})),
        has_real_times=logs.has_real_times,
        call_answers=answers.call_answers.get(logs.session_id, {}),
        problems=tuple(logs.problems),
        worker_workspaces={each.calls.log_id: each.facts.workspace for each in family.workers},
        reading=reading,
    )
