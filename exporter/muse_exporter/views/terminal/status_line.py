"""The line of `status --line`: only numbers and fixed words, since tmux and shells interpret what they show."""

from collections.abc import Sequence

from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State


def status_line(reports: Sequence[SessionReport], encoding: str) -> str:
    """Such as `2 running · 1 needs you · 84/127`; empty if no session runs or needs a person."""
    running = [report for report in reports if report.state is State.RUNNING]
    waiting = sum(report.needs_person for report in reports)
    latest = max(running, key=lambda report: (bool(report.tests), report.last_test_advance_at or 0), default=None)
    parts = [
        f"{len(running)} running" if running else "",
        f"{waiting} {'needs' if waiting == 1 else 'need'} you" if waiting else "",
        _tests(latest) if latest else "",
    ]
    separator = " · " if encoding.lower().startswith("utf") else " | "
    return separator.join(filter(None, parts))


def _tests(report: SessionReport) -> str:
    if report.tests is None or report.tests.outdated:
        return ""
    progress = report.tests.progress.replace(" / ", "/")
    return f"{progress} ({report.tests.failed} failed)" if report.tests.failed else progress
