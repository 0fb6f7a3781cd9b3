"""The Go templates that Prometheus fills in when an alert fires."""

from pathlib import Path

from alert_rules.promql import lines
from alert_rules.rule import SharedAnnotations
from muse_exporter.model.alerts import RunAlert

_WITHOUT_AN_EXPORTER = (
    "MuseExporterDown",
    "MuseExporterFlapping",
    "MuseExporterMissing",
    "MuseNotificationsFailing",
    "Watchdog",
)


def template(name: str) -> str:
    """The text of a file in `templates/`."""
    return (Path(__file__).with_name("templates") / f"{name}.tmpl").read_text("utf-8").rstrip("\n")


def runbook_url(alert_name: str) -> str:
    """The runbook's address in the configured folder, or else on the exporter, or on Prometheus if that may be down."""
    if alert_name in _WITHOUT_AN_EXPORTER:
        return '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}' + f"/{alert_name}.md"
    folder = '{{ or $externalLabels.muse_runbooks_url (print $base "/runbooks") }}'
    return f"{template('exporter_base')}\n{folder}/{alert_name}.md"


def advice(alert: RunAlert) -> str:
    """What to do about a run alert. A job is known by having a run and no trace."""
    if not alert.job_advice:
        return alert.advice
    return lines(template("if_job"), alert.job_advice, "{{- else -}}", alert.advice, "{{- end -}}")


ABOUT_RUN = SharedAnnotations(
    "about_run",
    {key: template(f"run_{key}") for key in ("subject", "description", "dashboard_url", "trace_url")}
    | {"session_url": f"{template('exporter_base')}\n{template('run_session_url')}"},
    why="What every notification about a run says. These facts change while an alert fires, so none is a label.",
)
ABOUT_EXPORTER = SharedAnnotations(
    "about_exporter",
    {key: template(f"exporter_{key}") for key in ("subject", "dashboard_url")},
)
