"""Runs every check, in the order in which data flows. One that fails never stops the next."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from muse_exporter.doctor import channel_checks, local_checks, notification_checks
from muse_exporter.doctor.alertmanager import Alertmanager, AlertmanagerError
from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.doctor.github_check import check_github
from muse_exporter.errors import ExporterError
from muse_exporter.model.notice import Notice
from muse_exporter.outputs.notify.routes import default_channels, open_routes
from muse_exporter.outputs.otlp.client import probe
from muse_exporter.outputs.otlp.config import load_otlp_config
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.sessions.reading import read_overview
from muse_exporter.settings.model import Settings


class AlertmanagerCheck(NamedTuple):
    """The Alertmanager to check, and how many seconds to wait for it to deliver a test."""

    url: str
    patience: float


def run_checks(
    settings: Settings, environ: Mapping[str, str], request: AlertmanagerCheck | None, trial: Notice | None = None
) -> Iterator[Finding]:
    """Also sends `trial`, a test notification. A malformed channel URL is a UsageError, as it is for `serve`."""
    routes = open_routes(settings, default_channels())
    for path in settings.logs:
        yield local_checks.check_folder("store", path, "Start Muse once, or name its data folder with --logs.")
    for path in settings.progress:
        yield local_checks.check_folder("progress", path, "Create it, or correct --progress.")
    yield from _check_sessions(settings)
    yield local_checks.check_processes(ProcessProbe(settings.host))
    yield local_checks.check_state(settings)
    yield _check_otlp(settings, environ)
    if settings.github_repo:
        yield check_github(settings, environ)
    yield from channel_checks.check_channels(routes, trial)
    yield from _check_alertmanager(request, trial)
    if trial and not request and not any(channel_checks.is_told(route, trial) for route in routes):
        remedy = "Name a channel with --notify, or an Alertmanager with --alertmanager-url."
        yield Finding("test page", Result.FAILED, "there is nobody to send it to", remedy)


def _check_sessions(settings: Settings) -> Iterator[Finding]:
    logs, progress = (tuple(filter(os.path.exists, paths)) for paths in (settings.logs, settings.progress))
    if not logs and not progress:
        return
    try:
        yield from local_checks.check_logs(
            read_overview(replace(settings, logs=logs, progress=progress), everything=True)
        )
    except ExporterError as error:
        yield Finding("sessions", Result.FAILED, str(error), "Mend that, then run doctor again.")


def _check_otlp(settings: Settings, environ: Mapping[str, str]) -> Finding:
    try:
        config = load_otlp_config(settings, environ)
    except ExporterError as error:
        return Finding("traces", Result.FAILED, str(error), "Correct that setting, or unset it.")
    if config is None:
        return Finding("traces", Result.SKIPPED, "no spans are sent; --otlp-endpoint turns them on")
    if problem := probe(config):
        remedy = (
            "Check that the backend runs, that --otlp-endpoint is its OTLP/HTTP base URL (often port 4318), "
            "and any key in OTEL_EXPORTER_OTLP_HEADERS."
        )
        return Finding("traces", Result.FAILED, f"{config.display_url}: {problem}", remedy)
    return Finding("traces", Result.OK, f"{config.display_url} accepts spans")


def _check_alertmanager(request: AlertmanagerCheck | None, trial: Notice | None) -> Iterator[Finding]:
    if request is None:
        detail = "not checked; if you have one, add --alertmanager-url http://127.0.0.1:9093"
        yield Finding("alertmanager", Result.SKIPPED, detail)
        return
    alertmanager = Alertmanager(request.url)
    try:
        yield notification_checks.check_receivers(alertmanager)
        if trial:
            yield notification_checks.send_test_page(alertmanager, trial, request.patience)
    except AlertmanagerError as error:
        remedy = "Start it, or correct --alertmanager-url. The compose stack starts with `docker compose up`."
        yield Finding("alertmanager", Result.FAILED, str(error), remedy)
