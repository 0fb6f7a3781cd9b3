"""The checks about the session itself: its process, its effects and its tests."""

from collections.abc import Sequence

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.advice import CallEvidence, Check, Item, RepeatedEffect, Result, StaleSubagent
from muse_exporter.model.effects import EvidenceLevel, was_cut_off
from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Call
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.vocabulary import Liveness, Outcome, TestCounts
from muse_exporter.probes.processes import CommandProcess
from muse_exporter.recovery.call_kinds import is_edit
from muse_exporter.recovery.checks.call_evidence import CallReview
from muse_exporter.recovery.checks.interruption import whereabouts
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views import safe
from muse_exporter.views.quoting import code
from muse_exporter.words import counted, listing

_COULD_NOT_RUN = (126, 127)
"""A shell's exit codes for a program that is not executable or not found."""


def work_stopped(report: SessionReport, at_work: Sequence[CommandProcess], *, assume_stopped: bool) -> Check:
    if report.is_alive_at_work:
        return Check(Item.WORK_STOPPED, Result.FAILED, f"Work is open and Muse is alive{whereabouts(report)}.")
    if certain := [process for process in at_work if process.is_certain]:
        return Check(Item.WORK_STOPPED, Result.FAILED, f"A command of the session still runs: {_processes(certain)}.")
    if at_work and assume_stopped:
        return Check(Item.WORK_STOPPED, Result.PASSED, f"You said that it has stopped, despite {_processes(at_work)}.")
    if at_work:
        detail = f"A process with a hidden environment may be a command of the session: {_processes(at_work)}."
        return Check(Item.WORK_STOPPED, Result.UNKNOWN, detail)
    if not report.work_open:
        return Check(Item.WORK_STOPPED, Result.PASSED, "No work is open.")
    if report.process.liveness is Liveness.GONE:
        return Check(Item.WORK_STOPPED, Result.PASSED, "Muse is gone, and none of its commands runs.")
    if assume_stopped:
        return Check(Item.WORK_STOPPED, Result.PASSED, "Muse cannot be seen from here; you said that it has stopped.")
    return Check(Item.WORK_STOPPED, Result.UNKNOWN, "Work is open, and whether Muse is alive cannot be seen from here.")


def _processes(processes: Sequence[CommandProcess]) -> str:
    return listing(list(dict.fromkeys(f"{safe.line(process.name)} (pid {process.pid})" for process in processes)))


def effects_known(review: CallReview) -> Check:
    if unknown := review.at_level(EvidenceLevel.EFFECT_UNKNOWN):
        doubts = listing([f"{code(call.summary)} ({how_it_ended(call)})" for call in unknown])
        return Check(Item.EFFECTS_KNOWN, Result.UNKNOWN, f"Nothing shows whether this took effect: {doubts}.")
    confirmed = review.at_level(EvidenceLevel.EFFECT_CONFIRMED)
    detail = f"{counted(len(confirmed), 'outside effect')} confirmed, none in doubt."
    detail += "".join(f" The {safe.line(call.confirmed_by)}." for call in confirmed if call.confirmed_by)
    return Check(Item.EFFECTS_KNOWN, Result.PASSED, detail if confirmed else "No outside effect took place.")


def how_it_ended(call: CallEvidence) -> str:
    """Says in a few words why a call's effect is in doubt."""
    if call.exit_code:
        return f"exit code {call.exit_code}"
    endings = {"cancelled": "cancelled", "error": "failed or timed out", "ok": "its exit code was hidden"}
    return endings.get(call.outcome or "", "no result")


def no_repeated_effect(repeated: Sequence[RepeatedEffect]) -> Check:
    if not repeated:
        return Check(Item.NO_REPEATED_EFFECT, Result.PASSED, "No outside effect ran again across an interruption.")
    names = listing([code(repeat.summary) for repeat in repeated])
    detail = f"This ran again after an interruption, so it may have happened twice: {names}."
    return Check(Item.NO_REPEATED_EFFECT, Result.FAILED, detail)


def programs_known(review: CallReview) -> Check:
    if not (calls := [call for call in review.at_level(EvidenceLevel.CALLED) if call.how_to_check]):
        return Check(Item.PROGRAMS_KNOWN, Result.PASSED, "No unknown program was cut off.")
    names = listing([code(call.summary) for call in calls])
    detail = f"This was cut off, and no rule says whether it has outside effects: {names}."
    return Check(Item.PROGRAMS_KNOWN, Result.UNKNOWN, detail)


def log_readable(timeline: Timeline) -> Check:
    """Checks for gaps that could hide a call. A call leaves several records, so one torn line hides none."""
    problems = [problem for problem in timeline.problems if _is_about_a_log(problem.path, timeline)]
    places = {(problem.path, problem.line) for problem in problems}
    if gaps := [problem for problem in problems if problem.line is None or (problem.path, problem.line + 1) in places]:
        where = safe.message(str(gaps[0]))
        return Check(Item.LOG_READABLE, Result.UNKNOWN, f"Part of the log is unreadable, and may hide a call: {where}.")
    skipped = f"The log was read, but for {counted(len(problems), 'damaged line')}."
    return Check(Item.LOG_READABLE, Result.PASSED, skipped if problems else "The whole log was read.")


def _is_about_a_log(path: str, timeline: Timeline) -> bool:
    return path.endswith(AGENT.store.log_name) or path in map(str, timeline.log_paths)


def tests_pass(timeline: Timeline) -> Check:
    runs = [call for call in timeline.calls if call.began_at is not None and call.command and call.command.runs_tests]
    if not runs:
        return Check(Item.TESTS_PASS, Result.UNKNOWN, "No tests were run.")
    last = max(runs, key=_began_at)
    edits = [call for call in timeline.calls if is_edit(call)]
    edited_at = max(map(_began_at, edits), default=None)
    result = _with_counts(last.summary, last.tests)
    shown, earlier = timeline.report.tests, timeline.report.earlier_failures
    if (edited_at or 0) > _began_at(last) or (shown and shown.outdated):
        detail = f"Files were edited after the last test run, so its result is outdated: {result}."
        return Check(Item.TESTS_PASS, Result.UNKNOWN, detail + _still_failing(earlier))
    if _failed(last) and not edits:
        return Check(Item.TESTS_PASS, Result.UNKNOWN, f"Tests failed before the session edited anything: {result}.")
    if _failed(last):
        return Check(Item.TESTS_PASS, Result.FAILED, f"The last test run failed, after the last edit: {result}.")
    if last.outcome is None or was_cut_off(last) or last.exit_code in _COULD_NOT_RUN:
        return Check(
            Item.TESTS_PASS, Result.UNKNOWN, f"The last test run did not finish: {result}.{_still_failing(earlier)}"
        )
    if earlier:
        is_current = edited_at is not None and earlier[-1].began_at > edited_at
        detail = f"The last test run, {result}, leaves an earlier failure standing.{_still_failing(earlier)}"
        return Check(Item.TESTS_PASS, Result.FAILED if is_current else Result.UNKNOWN, detail)
    if not _shows_a_pass(last):
        return Check(Item.TESTS_PASS, Result.UNKNOWN, f"The last test run does not show that it passed: {result}.")
    return Check(Item.TESTS_PASS, Result.PASSED, f"The last test run passed: {result}.")


def _with_counts(command: str, counts: TestCounts | None) -> str:
    names = f": {listing([code(name) for name in counts.failing])}" if counts and counts.failing else ""
    return code(command) + (f" ({counts}{names})" if counts else "")


def _still_failing(runs: Sequence[TestRun]) -> str:
    named = [_with_counts(run.suite.program, run.counts) for run in runs]
    return f" This failed, and has not passed since: {listing(named)}." if runs else ""


def _shows_a_pass(run: Call) -> bool:
    """Whether the counts say so, or else an exit code that no pipe or later command has replaced."""
    if run.tests and run.tests.finished:
        return run.tests.passed > 0
    line = run.command.test_line if run.command else None
    return line is not None and line.exit_code_is_own


def _failed(run: Call) -> bool:
    """Whether a test run failed. Counts outrank the exit code, which a pipe or a later command can set."""
    if run.tests and (run.tests.failed or (run.tests.finished and run.tests.passed)):
        return run.tests.failed > 0
    return run.outcome is Outcome.ERROR and not run.timed_out and run.exit_code not in _COULD_NOT_RUN


def subagents_current(stale: Sequence[StaleSubagent]) -> Check:
    if not stale:
        return Check(Item.SUBAGENTS_CURRENT, Result.PASSED, "No subagent's result is out of date.")
    names = listing([f"{safe.line(worker.role)} ({worker.reason})" for worker in stale])
    return Check(Item.SUBAGENTS_CURRENT, Result.FAILED, f"A subagent's result is out of date: {names}.")


def _began_at(call: Call) -> float:
    return call.began_at or 0.0
