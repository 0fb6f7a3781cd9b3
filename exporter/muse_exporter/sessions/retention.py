"""Which logs are worth opening, and how long a session stays listed."""

import os

from muse_exporter.durations import DAY
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.tail.catalog import FoundLog, children_of, folder_of, log_in

ATTENTION_SPAN = 7 * DAY
"""How long a session that needs a person stays listed."""


def is_retained(report: SessionReport, retain: float, now: float) -> bool:
    """Whether `serve` goes on listing a session."""
    age = now - report.active_at
    is_undecided = report.state is State.RUNNING  # with a short --retain it would leave before it could turn stale
    will_alert_again = report.acknowledgement is not None and report.acknowledgement.until is not None
    is_due_attention = (report.needs_person or will_alert_again) and age <= ATTENTION_SPAN
    return age <= retain or is_undecided or report.is_alive_at_work or is_due_attention


def may_be_active(found: FoundLog, since: float, processes: ProcessProbe, now: float) -> bool:
    """Whether a session is locked, or it or a child was written to since then. No log is opened."""
    if found.stamp.modified_at >= since:
        return True
    if (folder := folder_of(found.path)) is None:
        return False
    has_time_for_children = found.stamp.modified_at >= now - ATTENTION_SPAN
    return processes.is_locked(folder) or (has_time_for_children and _has_child_written_since(folder, since))


def _has_child_written_since(folder: str, since: float) -> bool:
    try:
        with os.scandir(children_of(folder)) as children:
            folders = [child.path for child in children if child.is_dir(follow_symlinks=False)]
    except OSError:
        return False
    return any(_was_written_since(each, since) or _has_child_written_since(each, since) for each in folders)


def _was_written_since(folder: str, since: float) -> bool:
    try:
        return os.stat(log_in(folder)).st_mtime >= since
    except OSError:
        return False
