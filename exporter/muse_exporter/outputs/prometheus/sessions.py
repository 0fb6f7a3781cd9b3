"""The gauges that describe each session, built at the scrape."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from muse_exporter import privacy
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Content, Heartbeat, Liveness, State
from muse_exporter.outputs.prometheus.exposition import Gauge, Labels
from muse_exporter.settings import Settings
from muse_exporter.settings.model import THRESHOLDS

Rows = Iterable[tuple[Labels, float]]
"""A gauge's own label values, each set with its value."""

_WHOSE = ("session_id", "lane")
_WORD = re.compile(r"[A-Za-z_-]{1,32}")

_PLAIN: dict[str, tuple[str, Callable[[SessionReport], float | None]]] = {
    "work_open": ("Whether the session has open work.", lambda r: r.work_open),
    "acknowledged": ("Whether a person has seen the present state.", lambda r: r.acknowledged),
    "open_calls": ("Tool calls that have not ended.", lambda r: len(r.open_calls)),
    "start_timestamp_seconds": ("When the latest run started.", lambda r: r.started_at),
    "end_timestamp_seconds": ("When the latest run's work ended.", lambda r: r.ended_at),
    "last_heartbeat_timestamp_seconds": ("The newest sign that work moved.", lambda r: r.last_heartbeat_at),
    "last_material_change_timestamp_seconds": (
        "The newest edit, commit or changed test result.",
        lambda r: r.last_material_change_at,
    ),
    "last_test_advance_timestamp_seconds": ("When the test counter last moved.", lambda r: r.last_test_advance_at),
    "last_commit_timestamp_seconds": ("The newest commit since the session opened.", lambda r: r.last_commit_at),
    "command_start_timestamp_seconds": (
        "When the oldest running command that is open work started.",
        lambda r: min((c.since for c in r.open_calls if c.is_command and c.is_running and c.is_work), default=None),
    ),
    "tests_planned": ("The total that the test runner stated.", lambda r: r.tests.total if r.tests else None),
    "process_alive": (
        "Whether the session's process is alive. Absent when it cannot be seen.",
        lambda r: None if r.process.liveness is Liveness.UNKNOWN else r.process.liveness is Liveness.ALIVE,
    ),
    "process_cpu_seconds": ("CPU time of Muse and the session's commands.", lambda r: r.process.cpu_seconds),
    "process_memory_bytes": ("Resident memory of Muse and the session's commands.", lambda r: r.process.memory_bytes),
    "process_open_files": ("Open files of Muse and the session's commands.", lambda r: r.process.open_files),
    "unconfirmed_effects": ("Outside effects that nothing has confirmed.", lambda r: len(r.unconfirmed_effects)),
    "repeated_effects": ("Outside effects run again after being cut off.", lambda r: len(r.repeated_effects)),
    "workspace_shared": ("Other sessions writing in the same working tree.", lambda r: len(r.shares_workspace_with)),
}


class _Labelled(NamedTuple):
    name: str
    help: str
    labels: tuple[str, ...]
    rows: Callable[[SessionReport], Rows]


class SessionGauges:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tells_text = settings.content is Content.REDACTED
        info = ("run_id", "trace_id", "session_name", "host", "repo", "branch", "model", "muse_version")
        progress = ("head_sha", "pr", "working_on", "next_checkpoint")
        blocker = ("kind", "summary", "about_to", "why", "considered", "if_no")
        self._gauges = (
            _Labelled("state", "1 for the session's state.", ("state",), lambda r: _one_of(State, r.state)),
            _Labelled("info", "Names for the latest run.", info, lambda r: [(self._labels(r, info), 1)]),
            _Labelled("progress_info", "Where the work stands.", progress, self._progress),
            _Labelled("phase", "1 for the present phase.", ("phase",), self._phase),
            _Labelled("heartbeat_state", "1 for the heartbeat's state.", ("state",), _heartbeat),
            _Labelled("tests", "Results of the latest test command.", ("result",), _tests),
            _Labelled("milestones", "Todo items or declared milestones.", ("status",), _milestones),
            _Labelled("blockers", "Open blockers.", ("kind",), _blockers),
            _Labelled("blocked_since_timestamp_seconds", "When the oldest blocker opened.", ("kind",), _blocked_since),
            _Labelled("blocker_info", "What the oldest blocker of each kind asks.", blocker, self._blocker_info),
            _Labelled("model_retry_attempt", "The model attempt that last failed.", ("error_kind",), _retry),
            _Labelled("tool_calls", "The session's ended tool calls.", ("outcome",), _tool_calls),
        )

    def collect(self, reports: Sequence[SessionReport], now: float) -> Iterator[Gauge]:
        def heartbeat_age(report: SessionReport) -> float | None:
            return max(0.0, now - (report.last_heartbeat_at or report.active_at)) if report.work_open else None

        sessions = [((report.session_id, report.lane), report) for report in reports]
        for name, help_text, labels, rows in self._gauges:
            samples = [(whose + values, number) for whose, report in sessions for values, number in rows(report)]
            yield Gauge(f"muse_run_{name}", help_text, (*_WHOSE, *labels), samples)
        age = ("Time since the last heartbeat, while work is open.", heartbeat_age)
        for name, (help_text, read) in {"heartbeat_age_seconds": age, **_PLAIN}.items():
            samples = [(whose, value) for whose, report in sessions if (value := read(report)) is not None]
            yield Gauge(f"muse_run_{name}", help_text, _WHOSE, samples)
        lanes = (self._settings.default_lane, *self._settings.lanes)
        limits = [((lane.name, threshold), getattr(lane, threshold)) for lane in lanes for threshold in THRESHOLDS]
        yield Gauge("muse_lane_threshold_seconds", "Each lane's limits.", ("lane", "threshold"), limits)

    def _leaving(self, text: str | None) -> str | None:
        return _for_export(text, self._settings.allowed_url_hosts) if text else None

    def _labels(self, report: SessionReport, fields: Iterable[str]) -> Labels:
        return tuple(self._leaving(getattr(report, name)) for name in fields)

    def _progress(self, report: SessionReport) -> Rows:
        texts = self._labels(report, ("working_on", "next_checkpoint")) if self._tells_text else (None, None)
        yield (*self._labels(report, ("head_sha", "pr")), *texts), 1

    def _phase(self, report: SessionReport) -> Rows:
        if report.phase:  # a declared phase is free text, and more than a word of it could be anything
            yield (self._leaving(report.phase) if self._tells_text or _WORD.fullmatch(report.phase) else "OTHER",), 1

    def _blocker_info(self, report: SessionReport) -> Rows:
        for blocker in _oldest_of_each_kind(report):
            if self._tells_text:
                yield (blocker.kind, *map(self._leaving, (blocker.summary, *(blocker.check_in or [None] * 4)))), 1
            else:
                yield (blocker.kind, blocker.program, *[None] * 4), 1


_for_export = lru_cache(maxsize=8192)(privacy.for_export)


def _one_of(choices: Iterable[str], chosen: str) -> Rows:
    return (((choice,), choice == chosen) for choice in choices)


def _heartbeat(report: SessionReport) -> Rows:
    return _one_of(Heartbeat, report.heartbeat) if report.heartbeat else ()


def _tests(report: SessionReport) -> Rows:
    results = ("passed", "failed", "skipped") if report.tests else ()
    return (((result,), getattr(report.tests, result)) for result in results)


def _milestones(report: SessionReport) -> Rows:
    completed, remaining = len(report.completed_milestones), len(report.remaining_milestones)
    return [(("completed",), completed), (("remaining",), remaining)] if completed or remaining else ()


def _blockers(report: SessionReport) -> Rows:
    return (((kind,), sum(blocker.kind is kind for blocker in report.blockers)) for kind in BlockerKind)


def _oldest_of_each_kind(report: SessionReport) -> Iterable[Blocker]:
    return {blocker.kind: blocker for blocker in reversed(report.blockers)}.values()


def _blocked_since(report: SessionReport) -> Rows:
    return (((blocker.kind,), blocker.since) for blocker in _oldest_of_each_kind(report))


def _retry(report: SessionReport) -> Rows:
    return [((privacy.name(report.retry.error_kind),), report.retry.attempt)] if report.retry else ()


def _tool_calls(report: SessionReport) -> Rows:
    return (((outcome,), count) for outcome, count in report.tool_calls.items() if count and outcome != "open")
