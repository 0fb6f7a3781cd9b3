"""The sentences of evidence in a notice. They hold only names and numbers, so they suit any content level."""

from collections.abc import Iterator

from muse_exporter.durations import format_age
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, State, TestCounts
from muse_exporter.views import names
from muse_exporter.views.notices.sightings import NAMES_ONLY
from muse_exporter.words import counted


def waiting(blocker: Blocker, now: float) -> str:
    who, waited = "A subagent has waited" if blocker.subagent else "It has waited", format_age(now - blocker.since)
    if blocker.kind is BlockerKind.APPROVAL:
        return f"{who} {waited} for approval of `{names.program(blocker.program)}`."
    if blocker.kind is BlockerKind.QUESTION:
        return f"{who} {waited} for the answer to a {'check-in' if blocker.check_in else 'question'}."
    return f"{who} {waited} since it declared itself blocked."


def how_it_ended(report: SessionReport) -> str:
    took = f" after {format_age(report.ended_at - report.started_at)}" if report.started_at and report.ended_at else ""
    facts = [f"It completed{took}"]
    if report.tests is None:
        facts.append("no test run was seen")
    elif report.tests.failed or report.tests.failed_earlier:
        facts.append("tests are failing")
    elif report.tests.outdated:
        facts.append("files were edited after the last test run")
    if report.remaining_milestones:
        facts.append(f"{counted(len(report.remaining_milestones), 'milestone')} left")
    if report.ends_with_question:
        facts.append("its last message asks you something")
    return "; ".join(facts) + "."


def figures(report: SessionReport, now: float) -> Iterator[str]:
    if report.tests:
        yield f"Tests {_tests(report.tests, report.state)}"
    if ci := NAMES_ONLY.session(report).ci:
        is_in_doubt = ci.is_failing and report.state is State.STALE_UNKNOWN
        yield f"CI not passing at {ci.sha[:7]}" if is_in_doubt else f"CI {ci}"
    if done := len(report.completed_milestones):
        yield f"Milestones {done} / {done + len(report.remaining_milestones)}"
    if report.last_heartbeat_at and report.state is not State.COMPLETED:
        yield f"Last heartbeat {format_age(now - report.last_heartbeat_at)} ago"
    changed_at = report.last_material_change_at
    yield f"Last change {format_age(now - changed_at)} ago" if changed_at else "No change seen"


def _tests(counts: TestCounts, state: State) -> str:
    if state is not State.STALE_UNKNOWN:
        return str(counts)
    return f"{counts.progress}, {counts.failed} not passing" if counts.failed else counts.progress
