"""The Go templates that Prometheus fills in when an alert fires."""

from pathlib import Path

from alert_rules.rule import SharedAnnotations


def template(name: str) -> str:
    """The text of a file in `templates/`."""
    return (Path(__file__).with_name("templates") / f"{name}.tmpl").read_text("utf-8").rstrip("\n")


def runbook_url(alert_name: str) -> str:
    """The runbook's address in the configured folder, or else among the files that Prometheus serves."""
    return '{{ or $externalLabels.muse_runbooks_url (print $externalURL "/user") }}' + f"/{alert_name}.md"


ABOUT_RUN = SharedAnnotations(
    "about_run",
    {key: template(f"run_{key}") for key in ("subject", "description", "session_url", "dashboard_url", "trace_url")},
    why="What every notification about a run says. These facts change while an alert fires, so none is a label.",
)
ABOUT_EXPORTER = SharedAnnotations(
    "about_exporter",
    {key: template(f"exporter_{key}") for key in ("subject", "dashboard_url")},
)
