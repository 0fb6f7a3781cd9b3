"""The alerts about the monitoring itself, which only Prometheus can raise."""

from dataclasses import replace

from alert_rules.annotations import ABOUT_EXPORTER, template
from alert_rules.promql import ON_TARGET, duration, indented, lines, or_held
from alert_rules.rule import SCRAPE_GAP, Alert
from muse_exporter.durations import MINUTE
from muse_exporter.model.alerts import Severity


def _held(alert: Alert, keep_firing_for: int = SCRAPE_GAP) -> Alert:
    """Makes an alert that reads an exporter's own metrics stay firing while that exporter is not heard."""
    expr = lines(alert.expr, or_held(ON_TARGET, alertname=alert.name))
    return replace(alert, expr=expr, keep_firing_for=keep_firing_for, shared=ABOUT_EXPORTER)


_FLAPPING_WINDOW = 15 * MINUTE
_NOT_UP = f"unless {ON_TARGET} up == 1"
_EXPORTER_DOWN = Alert(
    name="MuseExporterDown",
    expr=lines('muse:exporter:unheard{intermittent!="true"}', _NOT_UP),
    delay=90,
    severity=Severity.CRITICAL,
    summary="The exporter is down. Its runs are unwatched, not stopped.",
    description=template("last_scrape"),
    advice=(
        "Alerts that were firing stay firing, and no new one can be raised. Start the exporter; leave the runs alone."
    ),
    shared=ABOUT_EXPORTER,
)

MONITORING_RULES = (
    _EXPORTER_DOWN,
    replace(
        _EXPORTER_DOWN,
        expr=lines('muse:exporter:unheard{intermittent="true"}', f"and {ON_TARGET} muse:exporter:work_open", _NOT_UP),
        severity=Severity.WARNING,
        summary="It went to sleep or offline while work was open.",
        advice=(
            "The runs are paused or unwatched until it is back. Do not start the same work elsewhere before checking."
        ),
    ),
    Alert(
        name="MuseExporterFlapping",
        why="An exporter in a crash loop is never down for long enough, and restarts the wait of every pending alert.",
        expr=(
            f'resets(up{{job="muse-exporter", intermittent!="true", ephemeral!="true"}}'
            f"[{duration(_FLAPPING_WINDOW)}]) >= 5"
        ),
        severity=Severity.WARNING,
        summary="The exporter keeps going away.",
        description="It stopped answering {{ $value }} times in " + f"{_FLAPPING_WINDOW // MINUTE} minutes.",
        advice="Pages may be late or missing. Read its log, and check its memory limit and the network.",
        shared=ABOUT_EXPORTER,
    ),
    _held(
        Alert(
            name="MuseExporterStuck",
            expr="muse:exporter:stuck",
            delay=MINUTE,
            severity=Severity.CRITICAL,
            summary="The exporter answers, but has stopped reading the logs.",
            description="Its runs look silent whatever they do, so no new alert is raised for them.",
            advice="Look for a hung disk or mount, then restart the exporter. Leave the runs alone.",
        )
    ),
    Alert(
        name="MuseExporterMissing",
        expr="absent(muse:exporter:listed_timestamp_seconds) unless on () muse_run_state",
        delay=30 * MINUTE,
        severity=Severity.WARNING,
        summary="Prometheus knows of no exporter, so nothing is watched.",
        advice="Add a target to the scrape job `muse-exporter`.",
    ),
    _held(
        Alert(
            name="MuseStoreUnreadable",
            expr='max without (kind) (muse_exporter_evidence_visible{kind="store"} == 0)',
            delay=5 * MINUTE,
            severity=Severity.WARNING,
            summary="The exporter cannot read Muse's store, so nothing is watched.",
            advice="Run `muse-exporter doctor` there. In a container, check the mount and the user id.",
        )
    ),
    _held(
        Alert(
            name="MuseExporterErrors",
            expr='sum without (stage) (increase(muse_exporter_errors_total{stage!="state"}[15m])) > 0',
            delay=5 * MINUTE,
            severity=Severity.WARNING,
            summary="The exporter could not read or follow a session, whose state may be wrong.",
            advice="Its log and `muse-exporter status` name the file.",
        ),
        keep_firing_for=0,
    ),
    _held(
        Alert(
            name="MuseStateUnwritable",
            expr="muse_exporter_state_writable == 0",
            delay=2 * MINUTE,
            severity=Severity.WARNING,
            summary="The exporter cannot write its state file.",
            advice="States and alerts still work; spans, totals and acknowledgements are not saved. Check the disk.",
        )
    ),
    _held(
        Alert(
            name="MuseSessionsOmitted",
            expr='max without (status) (muse_exporter_sessions{status="omitted"} > 0)',
            delay=5 * MINUTE,
            severity=Severity.WARNING,
            summary="Some sessions are left out of the metrics, and can raise no alert.",
            advice="Raise `max_sessions`, or shorten `retain`.",
        )
    ),
    _held(
        Alert(
            name="MuseChannelFailing",
            expr="max without (channel) (muse_exporter_channel_failing_seconds) > 300",
            severity=Severity.WARNING,
            summary="One of the exporter's own notification channels is failing, so someone is not being told.",
            advice="Its page and its log name the channel and the reason. What is still news is sent when it is back.",
        )
    ),
    _held(
        Alert(
            name="MuseSpansBacklog",
            expr="muse_exporter_oldest_pending_span_age_seconds > 600",
            delay=5 * MINUTE,
            severity=Severity.WARNING,
            summary="Spans are not reaching the trace backend.",
            description=template("spans_waiting"),
            advice=(
                "They are kept until the outbox is full, and alerts are not affected. Check the backend and its key."
            ),
        )
    ),
    _held(
        Alert(
            name="MuseSpansDropped",
            expr=lines(
                "sum without (reason) (increase(muse_exporter_spans_dropped_total[1h])) > 0",
                "or muse_exporter_spans_set_aside > min_over_time(muse_exporter_spans_set_aside[1h])",
            ),
            severity=Severity.WARNING,
            summary="Spans were dropped or set aside in the last hour, so traces have gaps.",
            advice="The exporter's log gives the reason. Once it is fixed, `muse-exporter backfill` sends them again.",
        )
    ),
    _held(
        Alert(
            name="MuseLogFormatDrift",
            why=(
                "Muse has many bookkeeping records that mean nothing here, and a crash can tear a line, "
                "so only shares count."
            ),
            expr=lines(
                "sum without (type) (increase(muse_exporter_unknown_records_total[1h])) > 50",
                indented("> 0.25 * increase(muse_exporter_records_total[1h])"),
                "or sum without (cause) (increase(muse_exporter_bad_lines_total[1h])) > 10",
                indented("> 0.05 * increase(muse_exporter_records_total[1h])"),
            ),
            delay=10 * MINUTE,
            severity=Severity.WARNING,
            summary="Much of what Muse writes is not understood, so states may be wrong.",
            description=template("unknown_records"),
            advice="Muse has probably changed its format. Run `muse-exporter doctor`, and upgrade the exporter.",
        ),
        keep_firing_for=0,
    ),
    Alert(
        name="MuseNotificationsFailing",
        why=(
            "Needs Prometheus to scrape itself and Alertmanager. One failure leaves the window before `for` has passed."
        ),
        expr=lines(
            "sum by (integration) (increase(alertmanager_notifications_failed_total[5m])) > 0",
            "or sum(increase(prometheus_notifications_errors_total[5m])) > 0",
        ),
        delay=5 * MINUTE,
        severity=Severity.CRITICAL,
        summary="Notifications are not being delivered.",
        description=template("failed_delivery"),
        advice="Alertmanager's log gives the reason. Until it is fixed, watch the Fleet board.",
    ),
    Alert(
        name="Watchdog",
        expr="vector(1)",
        severity=Severity.NONE,
        labels={"source": "muse-exporter"},  # tells it from another team's
        summary="Alerting works. This alert always fires.",
        advice="Send it to a dead man's switch, which pages you when it stops.",
    ),
)
