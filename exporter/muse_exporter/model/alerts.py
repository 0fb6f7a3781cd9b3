"""The alerts about a run, and their thresholds. alerts/rules.yml is generated from these by `make rules`.

Thresholds that a lane can set are in the settings. Times are in seconds.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.model.vocabulary import State


class Severity(StrEnum):
    """How urgently an alert needs a person. NONE is for an alert that is never meant for one."""

    NONE = "none"
    INFO = "info"
    WARNING = "warning"
    CRITICAL = "critical"


class RunAlert(NamedTuple):
    """What an alert about a run is called and says, whoever raises it."""

    name: str
    severity: Severity
    summary: str
    advice: str
    job_advice: str = ""  # where it differs for a job, which has no log and no terminal
    delay: int = 0  # how long its condition must hold before it fires
    state: State | None = None  # the one state that it is about, which is also its label `state`


class Alert(NamedTuple):
    """A run alert whose condition holds."""

    kind: RunAlert
    since: float
    incident: str
    """Names the trouble within its session. Alerts about one trouble share it, and the next trouble has another."""

    @property
    def name(self) -> str:
        return self.kind.name

    @property
    def severity(self) -> Severity:
        return self.kind.severity


def one_of_each(alerts: Iterable[Alert]) -> list[Alert]:
    """The first alert of each kind, as Prometheus has them: two blockers raise one `MuseRunBlocked`."""
    firsts: dict[RunAlert, Alert] = {}
    for alert in alerts:
        firsts.setdefault(alert.kind, alert)
    return list(firsts.values())


THROTTLED_ERROR = "rate_limited"

# NO_MATERIAL_CHANGE: nothing changed for this long (its summary says so in words), and it ran for this share of it.
NO_CHANGE_AFTER = HOUR
BUSY_SHARE = 0.9

# FINISHED: a run that took at least this long, and for this long after its end.
LONG_RUN = 30 * MINUTE
FINISHED_LASTS = 15 * MINUTE

HEARTBEAT_OVERDUE = RunAlert(
    "MuseRunHeartbeatOverdue",
    Severity.INFO,
    summary="The heartbeat is overdue.",
    advice="Nothing to do yet. A long command or model call is silent too.",
)
STALE_UNKNOWN = RunAlert(
    "MuseRunStaleUnknown",
    Severity.WARNING,
    summary="The state is unknown (STALE_UNKNOWN). Do not restart it before checking.",
    advice=(
        "It may still be working, or may have acted already. Check its progress record, CI, branch and pull "
        "request, then run `muse-exporter recover` with the session's id on its host."
    ),
    job_advice="The job may still be working, or may have acted already. Find it on its host before you restart it.",
    delay=MINUTE,
    state=State.STALE_UNKNOWN,
)
STALE_UNEXPLAINED = STALE_UNKNOWN._replace(severity=Severity.CRITICAL)
BLOCKED = RunAlert(
    "MuseRunBlocked",
    Severity.WARNING,
    summary="It is waiting for a person.",
    advice="Answer in the session's terminal, or an `ask` on its page. For a headless run, see the runbook.",
    job_advice="Give the job what it needs. The wait ends when its progress record says so.",
    delay=MINUTE,
)
BLOCKED_OVERDUE = RunAlert(
    "MuseRunBlockedOverdue",
    Severity.CRITICAL,
    summary="It is still waiting for a person, past the lane's deadline.",
    advice="Either reviewer can answer, in the session's terminal or an `ask` on its page. No answer is not a yes.",
    job_advice=BLOCKED.job_advice,
)
FAILED = RunAlert(
    "MuseRunFailed",
    Severity.CRITICAL,
    summary="The run failed. Its tools may already have acted.",
    advice=(
        "Sending the prompt again may push, send or migrate twice. First run `muse-exporter recover` with the "
        "session's id on its host."
    ),
    job_advice="The job may have done part of its work. Read its own output before you run it again.",
    state=State.FAILED,
)
INTERRUPTED = RunAlert(
    "MuseRunInterrupted",
    Severity.WARNING,
    summary="It was interrupted with work open.",
    advice=(
        "A command may have been cut off, or may still be running. Before you resume, run `muse-exporter recover` "
        "with the session's id on its host."
    ),
    job_advice=FAILED.job_advice,
    state=State.INTERRUPTED,
)
PAST_DEADLINE = RunAlert(
    "MuseRunPastDeadline",
    Severity.WARNING,
    summary="It has run past the lane's deadline.",
    advice="Nothing has stopped it. See whether tests and milestones still advance, then let it go on or cancel it.",
)
OVER_BUDGET = RunAlert(
    "MuseRunOverBudget",
    Severity.WARNING,
    summary="Its estimated cost has passed the lane's budget.",
    advice="Nothing has stopped it. If it is still at work, see whether it advances, then let it go on or cancel it.",
)
PROVIDER_THROTTLED = RunAlert(
    "MuseRunProviderThrottled",
    Severity.WARNING,
    summary="The model's provider is throttling it.",
    advice="Muse retries by itself, but not for ever. Check the quota, and start no more sessions on this key.",
    delay=2 * MINUTE,
)
NO_MATERIAL_CHANGE = RunAlert(
    "MuseRunNoMaterialChange",
    Severity.WARNING,
    summary="It is busy, but has changed nothing for an hour.",
    advice="No edit, no commit and no test advanced. Look at its latest calls for a loop.",
    job_advice="The job reports no change and no new test result. Look at its own output for a loop.",
    delay=MINUTE,
)
STALLED = RunAlert(
    "MuseRunStalled",
    Severity.WARNING,
    summary="It is at work, but getting nowhere.",
    advice="It will not stop by itself. Look at its latest calls, then redirect it in its terminal or cancel it.",
)
FINISHED = RunAlert(
    "MuseRunFinished",
    Severity.INFO,
    summary="A long run has completed.",
    advice="That is the agent's own word. Review the change and its tests.",
    job_advice="That is the job's own word.",
)
CI_FAILED = RunAlert(
    "MuseRunCiFailed",
    Severity.WARNING,
    summary="It has stopped working, and CI fails on the commit that it pushed.",
    advice="Open the failing check. Run it again if it is flaky, or else give the session its output.",
)
UNCONFIRMED_EFFECT = RunAlert(
    "MuseRunUnconfirmedEffect",
    Severity.WARNING,
    summary="A push, deployment or other outside effect began and was not confirmed.",
    advice="It may have happened. `muse-exporter recover` names it and says how to check; do not repeat it until then.",
)
REPEATED_EFFECT = RunAlert(
    "MuseRunRepeatedEffect",
    Severity.CRITICAL,
    summary="An outside effect was run again after an attempt that was cut off.",
    advice="It may have happened twice. `muse-exporter recover` names it; look for the duplicate where it was sent.",
)
WORKSPACE_SHARED = RunAlert(
    "MuseWorkspaceShared",
    Severity.WARNING,
    summary="Another session is writing in the same working tree.",
    advice="They can overwrite and commit each other's edits. Stop one, and give it a git worktree of its own.",
    delay=MINUTE,
)

GRAVEST_FIRST = (
    REPEATED_EFFECT,
    FAILED,
    STALE_UNEXPLAINED,
    BLOCKED_OVERDUE,
    STALE_UNKNOWN,
    INTERRUPTED,
    BLOCKED,
    UNCONFIRMED_EFFECT,
    CI_FAILED,
    STALLED,
    WORKSPACE_SHARED,
    PROVIDER_THROTTLED,
    NO_MATERIAL_CHANGE,
    OVER_BUDGET,
    PAST_DEADLINE,
    HEARTBEAT_OVERDUE,
    FINISHED,
)

OF_A_WAIT = (BLOCKED, BLOCKED_OVERDUE)

# The second kind follows from the first, and is no news beside it.
OF_A_STOPPED_RUN = (STALE_UNKNOWN, BLOCKED, FAILED, INTERRUPTED)
OF_A_SLOW_RUN = (HEARTBEAT_OVERDUE, NO_MATERIAL_CHANGE, PAST_DEADLINE, PROVIDER_THROTTLED)
