"""Copies of a report whose texts are fit for this machine, or fit to leave it."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from muse_exporter.model.account import (
    Account,
    Commit,
    OutsideEffect,
    PastStall,
    Period,
    SlowCommand,
    Spending,
    TestResult,
)
from muse_exporter.model.cost import Cost
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Problem
from muse_exporter.views import local, names, safe
from muse_exporter.views.outbound import Outbound
from muse_exporter.views.safe import optional
from muse_exporter.views.steps import safe_stall, safe_tests

_Text = Callable[[str], str]
_Call = TypeVar("_Call", OutsideEffect, SlowCommand, TestResult)


class _Policy(NamedTuple):
    """What becomes of each kind of text. One that may not be shown becomes empty."""

    report: Callable[[SessionReport], SessionReport]
    problem: Callable[[Problem], Problem]
    identifier: _Text
    word: _Text
    program: _Text
    command: _Text
    prose: _Text
    path: _Text
    error: _Text


def for_this_machine(raw: Period) -> Period:
    """For the terminal, the page and the API."""
    texts = safe.identifier, safe.name, safe.name, safe.line, safe.line, safe.message, safe.line
    return _period(raw, _Policy(local.report, local.problem, *texts))


def for_elsewhere(raw: Period, outbound: Outbound) -> Period:
    """With only what the content level lets leave. Error text never does."""

    def problem(each: Problem) -> Problem:
        folder = each.path.rpartition("/")[0].rpartition("/")[2]  # which is named for the session
        return Problem(outbound.path(each.path) or names.identifier(folder), each.line, outbound.prose(each.message))

    texts = names.identifier, names.word, names.program, outbound.command, outbound.prose, outbound.path
    return _period(raw, _Policy(lambda each: _outbound_report(each, outbound), problem, *texts, lambda _: ""))


def _outbound_report(raw: SessionReport, outbound: Outbound) -> SessionReport:
    """Starts from nothing, so that a field leaves only if it is listed here or in `OutboundSession`."""
    return SessionReport(
        **outbound.session(raw)._asdict(),
        is_job=raw.is_job,
        state=raw.state,
        reason=outbound.reason(raw),
        acknowledged=raw.acknowledged,
        base_sha=optional(names.commit, raw.base_sha),
        completed_milestones=tuple(map(outbound.prose, raw.completed_milestones)),
        remaining_milestones=tuple(map(outbound.prose, raw.remaining_milestones)),
        unconfirmed_effects=tuple(map(names.program, raw.unconfirmed_effects)),
        repeated_effects=tuple(map(names.program, raw.repeated_effects)),
        shares_workspace_with=tuple(map(names.identifier, raw.shares_workspace_with)),
    )


def _period(raw: Period, show: _Policy) -> Period:
    accounts = [_account(each, show) for each in raw.accounts]
    waiting, problems = list(map(show.report, raw.needs_person)), list(map(show.problem, raw.problems))
    return Period(raw.since, raw.until, waiting, accounts, problems)


def _account(raw: Account, show: _Policy) -> Account:
    by_model: dict[str, Spending] = {}
    for model, (tokens, cost) in raw.by_model.items():
        spent = Spending(tokens, Cost(cost.usd, frozenset(map(show.word, cost.unpriced))))
        by_model[show.word(model)] = spent.plus(by_model.get(show.word(model), Spending()))
    report = show.report(replace(raw.report, decisions=raw.decisions))
    return Account(
        report=report,
        span=raw.span,
        seconds=raw.seconds,
        endings=tuple(each._replace(reason=optional(show.error, each.reason)) for each in raw.endings),
        files_changed=tuple(map(show.path, raw.files_changed)),
        editing_commands=raw.editing_commands,
        commits=tuple(Commit(at, sha, optional(show.prose, subject)) for at, sha, subject in raw.commits),
        effects=tuple(_called(each._replace(call_id=show.identifier(each.call_id)), show) for each in raw.effects),
        test_results=tuple(_test_result(each, show) for each in raw.test_results),
        stalls=tuple(PastStall(safe_stall(stall, show.program), until) for stall, until in raw.stalls),
        slowest=tuple(_called(each, show) for each in raw.slowest),
        decisions=report.decisions,
        judged={show.word(decision): count for decision, count in raw.judged.items()},
        approvals=tuple(each._replace(program=show.program(each.program)) for each in raw.approvals),
        by_model=by_model,
    )


def _called(raw: _Call, show: _Policy) -> _Call:
    return raw._replace(
        program=", ".join(map(show.program, raw.program.split(", "))), command=show.command(raw.command)
    )


def _test_result(raw: TestResult, show: _Policy) -> TestResult:
    counts = raw.counts and safe_tests(raw.counts, show.path)
    named = counts and counts._replace(failing=tuple(filter(None, counts.failing)))
    return _called(raw._replace(counts=named, head_sha=optional(names.commit, raw.head_sha)), show)
