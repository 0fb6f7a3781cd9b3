"""Chooses the test counts that a report shows, and adds what keeps them from misleading."""

from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.vocabulary import MOST_FAILING_NAMES, TestCounts, furthest


def latest_tests(log: Snapshot, evidence: Evidence) -> tuple[TestCounts | None, float | None]:
    """The latest test command's counts, and when they last moved."""
    test = log.test
    record = max(evidence.records, key=lambda each: each.tests_at or 0, default=None)
    declared, declared_at = (record.tests, record.tests_at or record.heartbeat_at) if record else (None, 0.0)
    if test is None or (declared and test.ended_at is not None and declared_at > test.ended_at):
        return (_qualified(declared, declared_at, log), declared_at) if declared else (None, None)
    views = {test.counts: test.counts_at}
    if test.ended_at is None:
        views[evidence.output.tests] = evidence.output.tests_at
    if declared_at >= test.began_at:
        views[declared] = declared_at
    best = furthest(views)
    return (_qualified(best, test.began_at, log), views[best]) if best else (None, None)


def earlier_failures(log: Snapshot) -> tuple[TestRun, ...]:
    """The failed runs that still stand, other than the latest. One that is being run again stands until that ends."""
    latest = log.test
    return tuple(run for run in log.standing_failures if latest and run.began_at < latest.began_at)


def _qualified(counts: TestCounts, began_at: float, log: Snapshot) -> TestCounts:
    earlier = earlier_failures(log)
    names = dict.fromkeys((*counts.failing, *(name for run in earlier if run.counts for name in run.counts.failing)))
    return counts._replace(
        outdated=log.edited_at is not None and log.edited_at > began_at,
        failed_earlier=sum(run.failed for run in earlier),
        failing=tuple(names)[:MOST_FAILING_NAMES],
    )
