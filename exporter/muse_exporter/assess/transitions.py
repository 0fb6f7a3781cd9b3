"""Finds what changed between one round's reports and the last."""

from collections.abc import Container, Iterable, Mapping

from muse_exporter.model.report import SessionReport
from muse_exporter.model.transition import Standing, Transition


def transitions_since(
    before: Mapping[str, Standing], reports: Iterable[SessionReport], undecided: Container[str], now: float
) -> list[Transition]:
    """Compares standings by session id. An `undecided` session has no report yet, but has not left the list."""
    after = {report.session_id: Standing.of(report) for report in reports}
    left = [session_id for session_id in before if session_id not in after and session_id not in undecided]
    changed = [session_id for session_id, standing in after.items() if standing != before.get(session_id)]
    return [Transition(each, now, before.get(each), after.get(each)) for each in (*changed, *left)]
