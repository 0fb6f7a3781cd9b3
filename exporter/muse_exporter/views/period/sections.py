"""One session's account in words, for the terminal, the page and Markdown. What is passed in has been made safe.

Text between backticks is code. An empty command, path or name is one that may not be shown.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from muse_exporter.durations import MINUTE, format_age, format_elapsed, format_time_of_day
from muse_exporter.model.account import Account, OutsideEffect, TestResult
from muse_exporter.model.ci import CiState
from muse_exporter.model.decision import Decision, Way
from muse_exporter.model.effects import EvidenceLevel
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Outcome
from muse_exporter.views import safe, wording
from muse_exporter.views.markdown import code
from muse_exporter.views.quoting import short
from muse_exporter.words import counted, listing

_SHOWN_LINES = 40
_RESULTS_IN_A_GIST = 4
_ENDINGS = {Outcome.OK: "completed", Outcome.ERROR: "failed", Outcome.CANCELLED: "cancelled"}
_EVIDENCE = {
    EvidenceLevel.EFFECT_CONFIRMED: "confirmed",
    EvidenceLevel.EFFECT_UNKNOWN: "unconfirmed",
    EvidenceLevel.RETURNED: "did not happen",
}
_WAYS = {
    Way.COMMAND: "by command",
    Way.PAGE: "on the page",
    Way.API: "through the API",
    Way.NOTIFICATION: "from a notification",
    Way.AGENT: "in the agent",
}


class Line(NamedTuple):
    """One entry. `lead` is its time or its duration, if it has one."""

    lead: str
    text: str
    is_bad: bool = False


class Section(NamedTuple):
    """One kind of entry: all of them in `lines`, in one line as `gist`, and in a word or two as `tally`."""

    title: str
    lines: list[Line]
    gist: str
    tally: str = ""
    is_bad: bool = False


def standing(report: SessionReport, *, with_names: bool = True) -> list[str]:
    """What is left undone or in doubt: tests that fail or are outdated, milestones and CI."""
    tests, left = report.tests, report.remaining_milestones
    failing = [f"{tests.failed} failing"] if tests and tests.failed else []
    found = [f"tests: {', '.join(doubts)}"] if tests and (doubts := failing + tests.caveats) else []
    if left:
        found.append(_named(f"{counted(len(left), 'milestone')} left", left if with_names else ()))
    if report.ci and report.ci.state not in (CiState.PASSING, CiState.NONE):
        found.append(f"CI {report.ci}")
    return found


def sections(account: Account, now: float) -> list[Section]:
    """Those that have anything to say. A long one keeps its newest lines."""
    found = [section for section in _sections(account, now) if section.lines or section.tally]
    for lines in (section.lines for section in found if len(section.lines) > _SHOWN_LINES + 1):
        lines[:-_SHOWN_LINES] = [Line("", f"… {len(lines) - _SHOWN_LINES:,} more, which the JSON lists")]
    return found


def _sections(account: Account, now: float) -> Iterator[Section]:
    def when(at: float) -> str:
        return format_time_of_day(at, now, "%H:%M") if account.span else ""

    if len(endings := account.endings) > 1:  # or the state says it all
        words = [_ENDINGS.get(each.outcome, "cut off") for each in endings]
        lines = [
            Line(when(at), f"{word}: {reason}" if reason else word, outcome in (Outcome.ERROR, Outcome.UNKNOWN))
            for word, (at, outcome, reason) in zip(words, endings, strict=True)
        ]
        gist = ", ".join(f"{words.count(word)} {word}" for word in dict.fromkeys(words))
        yield Section("Runs", lines, gist, f"runs: {gist}", any(line.is_bad for line in lines))
    yield _files(account)
    commits = [
        Line(when(at), f"{code(sha or '')} {text or ''}".strip() or "no id") for at, sha, text in account.commits
    ]
    yield Section("Commits", commits, listing([line.text for line in commits], 2), _count(commits, "commit"))
    effects = account.effects
    lines = [Line(when(each.at), _effect(each), each.evidence is EvidenceLevel.EFFECT_UNKNOWN) for each in effects]
    doubtful_first = sorted(effects, key=lambda each: each.evidence is not EvidenceLevel.EFFECT_UNKNOWN)
    gist = listing([f"{code(each.program)} {_EVIDENCE[each.evidence]}" for each in doubtful_first])
    doubtful = sum(line.is_bad for line in lines)
    tally = _count(lines, "outside effect") + (f", {doubtful} unconfirmed" if doubtful else "")
    yield Section("Effects", lines, gist, tally, is_bad=bool(doubtful))
    yield _tests(account.test_results, [when(each.at) for each in account.test_results])
    lines = [
        Line(when(stall.since), f"{stall.kind} for {format_age((until or now) - stall.since)}: {stall.gist}", True)
        for stall, until in account.stalls
    ]
    yield Section("Stalls", lines, listing([line.text for line in lines], 1), _count(lines, "stall"), is_bad=True)
    slowest = account.slowest
    lines = [
        Line(format_elapsed(seconds), f"{code(command or program)} {outcome or 'still open'}")
        for seconds, program, command, outcome in slowest
    ]
    gist = ", ".join(f"{code(each.program)} {format_age(each.seconds)}" for each in slowest if each.seconds >= MINUTE)
    yield Section("Slowest", lines, gist)
    lines = [Line(when(each.at), _decision(each)) for each in account.decisions]
    if judged := ", ".join(f"{count} {decision}" for decision, count in account.judged.items()):
        lines.append(Line("", f"the judge: {judged}"))
    yield Section("Decisions", lines, listing([line.text for line in lines], 2), _count(account.decisions, "decision"))


def _count(entries: Sequence[object], noun: str) -> str:
    return counted(len(entries), noun) if entries else ""


def _named(count: str, names: Sequence[str]) -> str:
    return f"{count}: {listing(names)}" if any(names) else count


def _files(account: Account) -> Section:
    count, paths = _count(account.files_changed, "file"), [code(path) for path in account.files_changed if path]
    unnamed = [f"edits by {counted(account.editing_commands, 'command')}"] if account.editing_commands else []
    lines = [Line("", text) for text in (*(paths or [count]), *unnamed) if text]
    return Section("Files", lines, "; ".join(filter(None, (listing(paths, 4) or count, *unnamed))), count)


def _effect(effect: OutsideEffect) -> str:
    result = f", result {code(effect.result_id)}" if effect.result_id else ""
    return (
        f"{code(effect.command or effect.program)} {_EVIDENCE[effect.evidence]}{result} (call {code(effect.call_id)})"
    )


def _tests(results: Sequence[TestResult], times: list[str]) -> Section:
    lines = []
    for result, when in zip(results, times, strict=True):
        head = code(short(result.head_sha)) if result.head_sha else "an unknown commit"
        ran_on = f" on {head}{' with edits' if result.edited else ''}" if result.head_sha or result.edited else ""
        text = f"{code(result.command or result.program)}{ran_on}: {_verdict(result)}{_failing(result, 10)}"
        lines.append(Line(when, text, result.passed is False))
    skipped = ["…"] if len(results) > _RESULTS_IN_A_GIST else []
    trend = " → ".join((*skipped, *map(_verdict, results[-_RESULTS_IN_A_GIST:])))
    runs = sum(result.times for result in results)
    gist = trend + _failing(results[-1], 2) if results else ""
    return Section("Tests", lines, gist, counted(runs, "test run") if runs else "")


def _verdict(result: TestResult) -> str:
    counts, again = result.counts, f" ({result.times} times)" if result.times > 1 else ""
    if result.passed is None:
        return f"no verdict at {counts.progress}{again}" if counts else f"no verdict{again}"
    if counts is None:
        return ("passed" if result.passed else "failed") + again
    unit = "" if counts.unit == "tests" else f" {counts.unit}"
    return (
        f"{counts.passed}{unit} passed" if result.passed else f"{counts.failed} of {counts.done}{unit} failed"
    ) + again


def _failing(result: TestResult, most: int) -> str:
    names = [code(name) for name in result.counts.failing] if result.counts else []
    return f": {listing(names, most)}" if names else ""


def _decision(decision: Decision) -> str:
    subject = f" {code(decision.subject)}" if decision.subject else ""
    choice = decision.choice.replace("_", " ")
    waited = f" after {format_age(decision.at - decision.asked_at)}" if decision.asked_at else ""
    note = f" ({decision.note})" if decision.note else ""
    return f"{decision.by or 'a person'}, {_WAYS[decision.way]}: {choice}{subject}{waited}{note}"


def waits_for(report: SessionReport, now: float) -> list[str]:
    """Why a session needs a person, a line for each cause. The first is its state's evidence."""
    found = [report.reason]
    for blocker in report.blockers:
        asked = safe.line(wording.subject(blocker))
        if blocker.check_in:
            found.append(f"About to: {asked}")
        elif asked not in report.reason:
            shown = code(asked) if blocker.kind is BlockerKind.APPROVAL else asked
            found.append(f"{blocker.kind.capitalize()}, open for {format_age(now - blocker.since)}: {shown}")
    found += [f"Stalled: {report.stall.summary}"] if report.stall else []
    found += (f"{code(program)} may or may not have happened." for program in report.unconfirmed_effects)
    found += (f"{code(program)} may have happened twice." for program in report.repeated_effects)
    return found
