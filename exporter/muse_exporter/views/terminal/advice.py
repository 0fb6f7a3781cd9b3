"""Prints recovery's advice: the decision, why, what to do, and only then the evidence.

Everything is printed as `Text`, so nothing from a log is read as markup.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from muse_exporter.model.advice import Advice, CallEvidence, InterruptionKind, Recommendation, Result, Workspace
from muse_exporter.model.effects import EvidenceLevel
from muse_exporter.views.quoting import code, file_listing, quote, short
from muse_exporter.views.terminal.output import indented, labelled
from muse_exporter.words import counted

_HEADLINES = {
    Recommendation.WAIT: ("blue", "It may still be working. Do not start a second one."),
    Recommendation.STOP: ("red", "A person must check before anything is restarted."),
    Recommendation.REBUILD: ("magenta", "Do not build on this workspace."),
    Recommendation.ROLL_BACK: ("yellow", "The work stopped in a broken state. Go back to its base."),
    Recommendation.CONTINUE: ("green", "It is safe to go on from here."),
}
_RESULT_STYLES = {Result.PASSED: "green", Result.FAILED: "bold red", Result.UNKNOWN: "bold yellow"}
_EVIDENCE_STYLES: dict[str, str] = {
    EvidenceLevel.EFFECT_UNKNOWN: "bold red",
    EvidenceLevel.CALLED: "yellow",
    EvidenceLevel.EFFECT_CONFIRMED: "green",
}
_LATEST_CALLS = 8
_MOST_FILES = 12
_rows = partial(labelled, gap=1)


def print_advice(advice: Advice, console: Console) -> None:
    colour, meaning = _HEADLINES[advice.decision]
    headline = Text.assemble((f" {advice.decision} ", f"bold reverse {colour}"), " ", (meaning, "bold"))
    about = (advice.session_name, advice.session_id, advice.state)
    console.print(headline)
    console.print(Text("  ".join(filter(None, about)), "dim"))

    _section(console, "Why", _rows(("-", reason) for reason in advice.reasons))
    _section(console, "What happened", _rows(("-", line) for line in _what_happened(advice)))
    _section(console, "What to do")
    for number, step in enumerate(advice.next_steps, start=1):
        console.print(indented(_rows([(f"{number}.", step.text)])))
        for command in step.commands:
            console.print(Text(f"       {command}", "cyan"), soft_wrap=True)
    has_nothing_to_recover = (
        advice.decision is Recommendation.CONTINUE and advice.interruption.kind is InterruptionKind.NONE
    )
    if advice.decision not in (Recommendation.WAIT, Recommendation.STOP) and not has_nothing_to_recover:
        _section(console, "Prompt")
        console.print(Text(advice.resume_prompt), soft_wrap=True)

    _section(console, "Checklist", _checklist(advice))
    if advice.calls:
        _section(console, "Calls", *_calls(advice.calls))
    if markers := advice.side_effect_markers:
        _section(console, "Side-effect markers", _rows((mark.written_at, quote(mark.path)) for mark in markers))
    _section(console, "Workspace", _rows(_workspace(advice.workspace)))
    if note := advice.checkpoint:
        holds = {True: "still holds", False: "no longer holds", None: "cannot be checked"}[note.base_holds]
        base = f"its base {short(note.base_sha)} {holds}" if note.base_sha else "it names no base"
        _section(console, "Checkpoint", Text(f"{quote(note.path)}, {note.written_at}: {base}"), Text(note.text, "dim"))
    # The top has often scrolled away by now.
    console.print(Text("\n") + headline)
    console.print(Text("Why, and what to do, are at the top.", "dim"))


def _section(console: Console, title: str, *parts: RenderableType) -> None:
    console.print(Text(f"\n{title}", "bold"))
    for part in parts:
        console.print(indented(part))


def _what_happened(advice: Advice) -> Iterator[str]:
    yield advice.interruption.summary
    if last := advice.last_confirmed:
        when = f" at {_local(last.result_at, '%H:%M:%S on %d %b')}" if last.result_at else ""
        yield f"Last confirmed: {code(last.summary)}{when}."
    yield from (f"{code(call.summary)} arrived: the {call.confirmed_by}." for call in advice.calls if call.confirmed_by)
    verb = "Outlived Muse" if advice.interruption.process == "gone" else "Still running"
    for command in advice.interruption.live_commands:
        doubt = "" if command.certain else ", perhaps"
        yield f"{verb}{doubt}: {code(command.summary or command.name)} (pid {command.pid})."


def _checklist(advice: Advice) -> Table:
    """One cause can leave several items unknown, and is shown once."""
    results = {check.detail: check.result for check in advice.checklist}
    return _rows((Text(result.value, _RESULT_STYLES[result]), detail) for detail, result in results.items())


def _calls(calls: Sequence[CallEvidence]) -> Iterator[RenderableType]:
    """The latest, and every earlier one that has an outside effect or needs a look."""
    shown = [*(call for call in calls[:-_LATEST_CALLS] if call.effects or call.how_to_check), *calls[-_LATEST_CALLS:]]
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("asked", "started", "result", "evidence"):
        table.add_column(heading, no_wrap=True)
    table.add_column("call", overflow="fold")
    for call in shown:
        times = (_local(moment, "%H:%M:%S") for moment in (call.asked_at, call.started_at, call.result_at))
        ending = f"  (exit {call.exit_code})" if call.exit_code else ""
        evidence = Text(call.evidence, _EVIDENCE_STYLES.get(call.evidence, ""))
        table.add_row(*times, evidence, Text.assemble(call.summary, (ending, "dim")))
    yield table
    if hidden := len(calls) - len(shown):
        yield Text(f"{counted(hidden, 'earlier call')} left out; --json has them all.", "dim")


def _workspace(workspace: Workspace) -> Iterator[tuple[str, str]]:
    yield "path", quote(workspace.path) if workspace.path else "unknown"
    if workspace.base_sha or workspace.head_sha:
        yield "base, head", f"{short(workspace.base_sha)}, {short(workspace.head_sha)}"
    groups = {
        "missing": workspace.missing,
        "unexplained": workspace.unexplained,
        "as logged": workspace.matches,
        "by commands": [change.path for change in workspace.explained],
        "not applied": workspace.not_applied,
        "pre-existing": workspace.pre_existing,
        "outside it": workspace.outside,
    }
    yield from ((name, file_listing(paths, _MOST_FILES)) for name, paths in groups.items() if paths)
    yield from (("committed", commit) for commit in workspace.commits[-_MOST_FILES:])
    for other in workspace.other_sessions:
        did = "wrote here" if other.wrote else "did not write here"
        yield "also open in", f"{other.session_name or other.session_id} ({other.state}, {did})"


def _local(instant: str | None, pattern: str) -> str:
    return datetime.fromisoformat(instant).astimezone().strftime(pattern) if instant else "-"
