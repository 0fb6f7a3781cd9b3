"""The gauges that describe each session, built at the scrape."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from muse_exporter.model.ci import CiState
from muse_exporter.model.report import SessionReport
from muse_exporter.model.stall import StallKind
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, State
from muse_exporter.outputs.prometheus.exposition import Gauge, Labels
from muse_exporter.settings import Settings
from muse_exporter.settings.model import THRESHOLDS
from muse_exporter.views.outbound import Outbound, OutboundSession

Rows = Iterable[tuple[Labels, float]]
"""A gauge's own label values, each set with its value."""

_WHOSE = ("session_id", "lane")
_INFO = ("run_id", "trace_id", "session_name", "host", "repo", "branch", "model", "muse_version")
_PROGRESS = ("head_sha", "pr", "working_on", "next_checkpoint")
_BLOCKER = ("kind", "summary", "about_to", "why", "considered", "if_no")
_DECISION = ("number", "choice", "way", "by", "subject", "note")
_FAILING_IN_A_LABEL = 3
_NEWEST_DECISIONS = 10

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
    "last_advance_timestamp_seconds": ("When the work last did something new.", lambda r: r.last_advance_at),
    "stalled_since_timestamp_seconds": ("When the present stall began.", lambda r: r.stall and r.stall.since),
    "last_test_advance_timestamp_seconds": ("When the test counter last moved.", lambda r: r.last_test_advance_at),
    "last_commit_timestamp_seconds": ("The newest commit since the session opened.", lambda r: r.last_commit_at),
    "command_start_timestamp_seconds": (
        "When the oldest running command that is open work started.",
        lambda r: r.command_started_at,
    ),
    "quota_reset_timestamp_seconds": ("When the quota that failed the run returns.", lambda r: r.quota_resets_at),
    "waiting_for_ci": ("Whether a command waits for CI that is pending.", lambda r: r.ci and r.waits_for_ci),
    "tests_planned": ("The total that the test runner stated.", lambda r: r.tests.total if r.tests else None),
    "tests_outdated": ("Whether a file was edited since the test result.", lambda r: r.tests and r.tests.outdated),
    "tests_failed_earlier": (
        "Failures of earlier test runs that no run since has cleared.",
        lambda r: r.tests and r.tests.failed_earlier,
    ),
    "process_alive": (
        "Whether the session's process is alive. Absent when it cannot be seen.",
        lambda r: None if r.process.liveness is Liveness.UNKNOWN else r.process.liveness is Liveness.ALIVE,
    ),
    "process_cpu_seconds": ("CPU time of Muse and the session's commands.", lambda r: r.process.cpu_seconds),
    "process_memory_bytes": ("Resident memory of Muse and the session's commands.", lambda r: r.process.memory_bytes),
    "process_open_files": ("Open files of Muse and the session's commands.", lambda r: r.process.open_files),
    "cost_usd": ("The session's cost: an estimate at list prices, of the models that have one.", lambda r: r.cost.usd),
    "budget_usd": ("What the session's lane allows it to cost.", lambda r: r.budget_usd),
    "unconfirmed_effects": ("Outside effects that nothing has confirmed.", lambda r: len(r.unconfirmed_effects)),
    "repeated_effects": ("Outside effects run again after being cut off.", lambda r: len(r.repeated_effects)),
    "workspace_shared": ("Other sessions writing in the same working tree.", lambda r: len(r.shares_workspace_with)),
}


class _Session(NamedTuple):
    """Numbers and states come from the report, and every text from what may leave."""

    report: SessionReport
    text: OutboundSession


class SessionGauges:
    """Builds the `muse_run_*` gauges, and the lanes' thresholds."""

    def __init__(self, settings: Settings) -> None:
        self._lanes = (settings.default_lane, *settings.lanes)
        self._outbound = Outbound(settings.content, settings.allowed_url_hosts)

    def collect(self, reports: Sequence[SessionReport], now: float) -> Iterator[Gauge]:
        def heartbeat_age(report: SessionReport) -> float | None:
            return max(0.0, now - report.last_sign_at) if report.work_open else None

        texts = map(self._outbound.session, reports)
        sessions = [((text.session_id, text.lane), _Session(r, text)) for r, text in zip(reports, texts, strict=True)]
        for name, (help_text, labels, rows) in _LABELLED.items():
            samples = [(whose + values, number) for whose, session in sessions for values, number in rows(session)]
            yield Gauge(f"muse_run_{name}", help_text, (*_WHOSE, *labels), samples)
        age = ("Time since the last heartbeat, while work is open.", heartbeat_age)
        for name, (help_text, read) in {"heartbeat_age_seconds": age, **_PLAIN}.items():
            samples = [(whose, value) for whose, session in sessions if (value := read(session.report)) is not None]
            yield Gauge(f"muse_run_{name}", help_text, _WHOSE, samples)
        limits = [((lane.name, limit), getattr(lane, limit)) for lane in self._lanes for limit in THRESHOLDS]
        yield Gauge("muse_lane_threshold_seconds", "Each lane's limits.", ("lane", "threshold"), limits)


def _info(fields: tuple[str, ...]) -> Callable[[_Session], Rows]:
    read = attrgetter(*fields)
    return lambda session: [(read(session.text), 1)]


@cache
def _one_of(choices: type[StrEnum], chosen: str) -> Rows:
    return [((choice,), choice == chosen) for choice in choices]


def _phase(session: _Session) -> Rows:
    return [((session.text.phase,), 1)] if session.text.phase else ()


def _heartbeat(session: _Session) -> Rows:
    return _one_of(Heartbeat, session.report.heartbeat) if session.report.heartbeat else ()


def _ci(session: _Session) -> Rows:
    return _one_of(CiState, session.report.ci.state) if session.report.ci else ()


def _tests(session: _Session) -> Rows:
    results = ("passed", "failed", "skipped") if session.report.tests else ()
    return (((result,), getattr(session.report.tests, result)) for result in results)


def _tests_info(session: _Session) -> Rows:
    tests = session.text.tests
    return [((tests.unit, ", ".join(tests.failing[:_FAILING_IN_A_LABEL])), 1)] if tests else ()


def _stalled(session: _Session) -> Rows:
    stall = session.report.stall
    return _one_of(StallKind, stall.kind if stall else "") if session.report.work_open else ()


def _stall_info(session: _Session) -> Rows:
    return [((stall.kind, stall.gist), 1)] if (stall := session.text.stall) else ()


def _milestones(session: _Session) -> Rows:
    completed, remaining = len(session.report.completed_milestones), len(session.report.remaining_milestones)
    return [(("completed",), completed), (("remaining",), remaining)] if completed or remaining else ()


def _blockers(session: _Session) -> Rows:
    kinds = [blocker.kind for blocker in session.report.blockers]
    return [((kind,), kinds.count(kind)) for kind in BlockerKind]


def _blocked_since(session: _Session) -> Rows:
    return {(blocker.kind,): blocker.since for blocker in reversed(session.report.blockers)}.items()


def _blocker_info(session: _Session) -> Rows:
    oldest_of_each_kind = {blocker.kind: blocker for blocker in reversed(session.text.blockers)}.values()
    return (
        ((each.kind, each.summary, *(each.check_in.answers if each.check_in else [None] * 4)), 1)
        for each in oldest_of_each_kind
    )


def _decisions(session: _Session) -> Rows:
    newest = list(enumerate(session.text.decisions, 1))[-_NEWEST_DECISIONS:]
    return (((str(n), each.choice, each.way, each.by, each.subject, each.note), each.at) for n, each in newest)


def _silenced(session: _Session) -> Rows:
    raised = {alert.name for alert in session.report.alerts}
    return [((name,), 1) for name in sorted({alert.name for alert in session.report.silenced} - raised)]


def _retry(session: _Session) -> Rows:
    return [((retry.error_kind,), retry.attempt)] if (retry := session.text.retry) else ()


def _tool_calls(session: _Session) -> Rows:
    return (((outcome,), count) for outcome, count in session.report.tool_calls.items() if count and outcome != "open")


_LABELLED: dict[str, tuple[str, tuple[str, ...], Callable[[_Session], Rows]]] = {
    "state": ("1 for the session's state.", ("state",), lambda session: _one_of(State, session.report.state)),
    "info": ("Names for the latest run.", _INFO, _info(_INFO)),
    "progress_info": ("Where the work stands.", _PROGRESS, _info(_PROGRESS)),
    "phase": ("1 for the present phase.", ("phase",), _phase),
    "heartbeat_state": ("1 for the heartbeat's state.", ("state",), _heartbeat),
    "ci_state": ("1 for the state of CI on the pushed commit.", ("state",), _ci),
    "tests": ("Results of the latest test command.", ("result",), _tests),
    "tests_info": ("What the test counts count, and the first that fail.", ("unit", "failing"), _tests_info),
    "stalled": ("1 for the kind of stall, if open work is getting nowhere.", ("kind",), _stalled),
    "stall_info": ("What the present stall is.", ("kind", "summary"), _stall_info),
    "milestones": ("Todo items or declared milestones.", ("status",), _milestones),
    "blockers": ("Open blockers.", ("kind",), _blockers),
    "blocked_since_timestamp_seconds": ("When the oldest blocker opened.", ("kind",), _blocked_since),
    "blocker_info": ("What the oldest blocker of each kind asks.", _BLOCKER, _blocker_info),
    "decision_timestamp_seconds": ("When each of the newest decisions was made.", _DECISION, _decisions),
    "alert_silenced": ("1 for each alert that an acknowledgement stops.", ("alert",), _silenced),
    "model_retry_attempt": ("The model attempt that last failed.", ("error_kind",), _retry),
    "tool_calls": ("The session's ended tool calls.", ("outcome",), _tool_calls),
}
