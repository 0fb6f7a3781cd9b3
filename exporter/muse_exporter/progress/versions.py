"""Compares versions of one progress record: which is the newest, and since when each value has held."""

from collections.abc import Sequence
from dataclasses import replace

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import State

_SAME_MOMENT = 0.002


def with_change_times(record: ProgressRecord, earlier: ProgressRecord | None) -> ProgressRecord:
    """Fills in the times that a hand-written record leaves out, from when each value was first seen."""
    same_tests = earlier.tests_at if earlier and earlier.tests == record.tests else None
    still_blocked = earlier.blocked_since if earlier and set(record.blockers) <= set(earlier.blockers) else None
    is_blocked = record.blockers or record.state is State.BLOCKED
    was_found_blocked = earlier is None or (earlier.was_found_blocked and still_blocked is not None)
    return replace(
        record,
        phase_at=(record.phase_at or record.heartbeat_at) if record.phase or record.working_on else None,
        tests_at=(record.tests_at or same_tests or record.heartbeat_at) if record.tests else None,
        blockers_at=(record.blockers_at or record.heartbeat_at) if is_blocked else None,
        blocked_since=(record.blocked_since or still_blocked or record.heartbeat_at) if is_blocked else None,
        was_found_blocked=bool(is_blocked) and record.blocked_since is None and was_found_blocked,
    )


def newest(records: Sequence[ProgressRecord]) -> ProgressRecord | None:
    """The first of the newest records. JSON comes first, and its rounded time must not lose to the file it copied."""
    latest = max((record.heartbeat_at for record in records), default=0.0)
    return next((record for record in records if record.heartbeat_at >= latest - _SAME_MOMENT), None)
