"""The condition of each run alert, as `muse_exporter.assess.alerts` has it in Python.

Names, severities, texts and thresholds are in `muse_exporter.model.alerts`. A hub is upgraded before its hosts, so a
condition may use a series that an older exporter lacks only to say more.
"""

from alert_rules.annotations import ABOUT_RUN, advice
from alert_rules.promql import (
    ON_SESSION,
    ON_TARGET,
    UNLESS_ACKNOWLEDGED,
    against_lane,
    bracketed,
    duration,
    firing,
    in_state,
    indented,
    lines,
    or_held,
)
from alert_rules.rule import SCRAPE_GAP, Alert
from dashboards.queries.sessions import SESSION
from muse_exporter.model import alerts
from muse_exporter.model.vocabulary import State


def _silenced(alert: alerts.RunAlert) -> str:
    """The sessions in which an acknowledgement covers this alert, though perhaps not their others."""
    return f'muse_run_alert_silenced{{alert="{alert.name}"}}'


def _rule(alert: alerts.RunAlert, *condition: str, why: str = "", shares_name: bool = False) -> Alert:
    """A rule that an acknowledgement stops, and that is neither raised nor resolved while the exporter is not heard.

    An alert about one state needs that state as well as `condition`, and takes its label `state` from that series.
    Rules that share a name spell out their labels and are held by severity, or each would hold the other's alert.
    """
    severity = {"severity": alert.severity} if shares_name else {}
    if alert.state:
        condition = (in_state(alert.state), *condition)
    return Alert(
        name=alert.name,
        expr=lines(
            *condition,
            UNLESS_ACKNOWLEDGED,
            f"unless {ON_SESSION} {_silenced(alert)}",
            f"unless {ON_TARGET} muse:exporter:unheard",
            or_held(ON_SESSION, alertname=alert.name, **severity),
        ),
        severity=alert.severity,
        summary=alert.summary,
        advice=advice(alert),
        shared=ABOUT_RUN,
        labels={"state": alert.state} if alert.state and shares_name else {},
        delay=alert.delay,
        keep_firing_for=SCRAPE_GAP,
        why=why,
    )


_NO_CHANGE_WINDOW = duration(alerts.NO_CHANGE_AFTER)
_LAST_ADVANCE = "muse_run_last_advance_timestamp_seconds"
_IS_QUIET = 'muse_run_heartbeat_state{state!="CURRENT"} == 1'

RUN_RULES = (
    _rule(
        alerts.HEARTBEAT_OVERDUE,
        'max without (state) (muse_run_heartbeat_state{state="HEARTBEAT_OVERDUE"} == 1)',
        f"unless {ON_SESSION} {in_state(State.BLOCKED)}",
    ),
    _rule(alerts.STALE_UNKNOWN, shares_name=True),
    _rule(
        alerts.STALE_UNEXPLAINED,
        bracketed(
            f"unless {ON_SESSION}",
            against_lane("time() - muse_run_command_start_timestamp_seconds", "<", "command_deadline"),
            "and muse_run_process_alive == 1",
        ),
        f"unless {ON_SESSION}",
        indented("muse_run_last_commit_timestamp_seconds > muse_run_last_heartbeat_timestamp_seconds"),
        f"unless {ON_SESSION} muse_run_waiting_for_ci == 1",
        why="Critical too, unless a live command within its deadline, a later commit or pending CI explains it.",
        shares_name=True,
    ),
    _rule(alerts.BLOCKED, f"group without (kind, state) (muse_run_blockers > 0 or {in_state(State.BLOCKED)})"),
    _rule(
        alerts.BLOCKED_OVERDUE,
        against_lane(
            "time() - min without (kind) (muse_run_blocked_since_timestamp_seconds)", ">", "approval_deadline"
        ),
    ),
    _rule(alerts.FAILED),
    _rule(alerts.INTERRUPTED),
    _rule(
        alerts.PAST_DEADLINE,
        against_lane("time() - muse_run_start_timestamp_seconds", ">", "run_deadline"),
        f"and {ON_SESSION} muse:run:open",
    ),
    _rule(alerts.OVER_BUDGET, "muse_run_cost_usd > muse_run_budget_usd"),
    _rule(
        alerts.PROVIDER_THROTTLED,
        f'max without (error_kind) (muse_run_model_retry_attempt{{error_kind="{alerts.THROTTLED_ERROR}"}} > 0)',
        why="One back-off lasts up to a minute, and is routine.",
    ),
    _rule(
        alerts.NO_MATERIAL_CHANGE,
        f"max without (state) ({in_state(State.RUNNING)})",
        bracketed(
            f"and {ON_SESSION} time() - max by ({SESSION})",
            '{__name__=~"muse_run_(start|last_material_change|last_test_advance|last_advance)_timestamp_seconds"}',
        )
        + f" > {alerts.NO_CHANGE_AFTER}",
        f"unless {ON_SESSION} muse_run_stalled > 0",
        f"unless {ON_SESSION} muse_run_blockers > 0",
        f"unless {ON_SESSION} ({_IS_QUIET} and {ON_SESSION} {_LAST_ADVANCE})",
        f"unless {ON_SESSION} (changes(muse_run_tests[{_NO_CHANGE_WINDOW}]) > 0 unless {ON_SESSION} {_LAST_ADVANCE})",
        bracketed(
            f"unless {ON_SESSION}",
            f'(avg_over_time(muse_run_state{{state="RUNNING"}}[{_NO_CHANGE_WINDOW}]) < {alerts.BUSY_SHARE}'
            f" or {_IS_QUIET})",
            f"unless {ON_SESSION} {firing(alerts.NO_MATERIAL_CHANGE.name)}",
            f"unless {ON_SESSION} {_LAST_ADVANCE}",
        ),
        why=(
            "An older exporter does not say when work advanced, so its history is read instead: time spent waiting\n"
            "or silent was not work, and once the alert is raised, a quiet spell does not clear it."
        ),
    ),
    _rule(alerts.STALLED, "group without (kind) (muse_run_stalled > 0)"),
    _rule(
        alerts.FINISHED,
        "(muse_run_end_timestamp_seconds or muse_run_last_heartbeat_timestamp_seconds)"
        f" > time() - {alerts.FINISHED_LASTS}",
        indented(f">= muse_run_start_timestamp_seconds + {alerts.LONG_RUN}"),
        f"and {ON_SESSION} {in_state(State.COMPLETED)}",
        why=f"A run of {duration(alerts.LONG_RUN)} or more, for {duration(alerts.FINISHED_LASTS)} after its end.",
    ),
    _rule(
        alerts.UNCONFIRMED_EFFECT,
        "muse_run_unconfirmed_effects > 0",
        bracketed(
            f"and {ON_SESSION}",
            in_state(State.FAILED, State.INTERRUPTED),
            f"or {firing(alerts.STALE_UNKNOWN.name)}",
            f"or {_silenced(alerts.STALE_UNKNOWN)}",
        ),
        why="It follows the stale alert rather than the state, so that the two arrive as one notification.",
    ),
    _rule(
        alerts.CI_FAILED,
        'max without (state) (muse_run_ci_state{state="failing"} == 1)',
        f"and {ON_SESSION} muse_run_work_open == 0",
    ),
    _rule(alerts.REPEATED_EFFECT, "muse_run_repeated_effects > 0"),
    _rule(alerts.WORKSPACE_SHARED, "muse_run_workspace_shared > 0"),
)
