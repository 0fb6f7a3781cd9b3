"""Adds the report to the summary of a GitHub Actions job."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from muse_exporter.model.report import SessionReport
from muse_exporter.sessions.child_sessions import ChildSession
from muse_exporter.settings import Settings
from muse_exporter.views.outbound import Outbound

logger = logging.getLogger(__name__)

_VARIABLE = "GITHUB_STEP_SUMMARY"


def write_step_summary(settings: Settings, sessions: Sequence[ChildSession], reports: list[SessionReport]) -> None:
    """`reports` replace what the logs alone would give, since no log says that its job was cancelled."""
    if not (path := os.environ.get(_VARIABLE)):
        return
    from muse_exporter.service.reporting import read_period
    from muse_exporter.views.period.markdown import period_markdown

    own = replace(settings, logs=tuple(Path(each.path) for each in sessions), progress=())
    period = read_period(own, sessions[0].new_since or None)
    by_id = {report.session_id: report for report in reports}
    accounts = [replace(each, report=by_id.get(each.report.session_id, each.report)) for each in period.accounts]
    period = replace(period, accounts=accounts, needs_person=[report for report in reports if report.needs_person])
    outbound = Outbound(settings.content, settings.allowed_url_hosts)
    text = period_markdown(period, outbound, as_checkpoint=len(accounts) == 1)
    try:
        with open(path, "ab") as summary:
            summary.write(f"\n{text}".encode())
    except OSError as error:
        logger.warning("Not delivered: the report to $%s: %s", _VARIABLE, error.strerror)
