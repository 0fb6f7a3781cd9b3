"""`muse-exporter doctor`"""

import os

import click

from muse_exporter.cli.options import serving_options
from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.errors import UsageError
from muse_exporter.settings import values
from muse_exporter.settings.model import Settings
from muse_exporter.views import safe
from muse_exporter.views.quoting import to_json

_COLOURS = {Result.OK: "green", Result.SKIPPED: None, Result.WARNING: "yellow", Result.FAILED: "red"}


@click.command(short_help="Check the set-up, and that a notification arrives.")
@click.option(
    "--alertmanager-url",
    metavar="URL",
    type=lambda text: values.convert(text, values.Url),
    envvar="MUSE_EXPORTER_ALERTMANAGER_URL",
    help="The Alertmanager to check. The compose stack's is http://127.0.0.1:9093.",
)
@click.option("--send-test-page", is_flag=True, help="Send a test through it and each channel. People really get it.")
@click.option("--lane", metavar="NAME", help="Send the test to this lane's reviewer.")
@click.option(
    "--wait",
    metavar="DURATION",
    type=lambda text: values.convert(text, values.Duration),
    default="1m",
    help="How long it may take. [1m]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@serving_options
def command(
    settings: Settings, alertmanager_url: str | None, send_test_page: bool, lane: str | None, wait: float, as_json: bool
) -> None:
    """Check the store, its logs, process visibility, the state folder, the trace backend, channels and Alertmanager.

    Give it the flags that you give `serve`. It exits 1 if a check fails; a warning does not count.
    """
    from muse_exporter.doctor.all_checks import AlertmanagerCheck, run_checks
    from muse_exporter.doctor.channel_checks import trial_notice

    # An Alertmanager may route the lanes of other hosts too.
    if lane and not alertmanager_url and lane not in (each.name for each in (settings.default_lane, *settings.lanes)):
        raise UsageError(f"--lane: the config has no lane {lane!r}")
    request = AlertmanagerCheck(alertmanager_url, wait) if alertmanager_url else None
    trial = trial_notice(settings.host, lane) if send_test_page else None
    findings = []
    for finding in run_checks(settings, os.environ, request, trial):
        findings.append(finding._replace(detail=safe.message(finding.detail)))
        if not as_json:
            _show(findings[-1])
    if as_json:
        click.echo(to_json({"checks": [finding._asdict() for finding in findings]}), nl=False)
    if any(finding.result is Result.FAILED for finding in findings):
        raise click.exceptions.Exit(1)


def _show(finding: Finding) -> None:
    result = click.style(f"{finding.result:<8}", fg=_COLOURS[finding.result])
    click.echo(f"{result} {finding.check:<13} {finding.detail}")
    if finding.remedy:
        click.echo(f"{'':<22} -> {finding.remedy}")
