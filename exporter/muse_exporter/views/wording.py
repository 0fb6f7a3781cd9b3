"""Words that the terminal, the pages, the report and the comment share. What is passed in has been made safe."""

from muse_exporter.model.check_in import LABELS
from muse_exporter.model.report import Blocker, SessionReport, Subagent
from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait, Worker
from muse_exporter.model.vocabulary import TestCounts, Unit
from muse_exporter.views import safe

_SHORT_ID = 8
_UUID_LENGTH = 36
_SHOWN_FAILURES = 10
_STEP_KINDS = {Run: "run", Worker: "subagent", ModelCall: "model", Wait: "wait", Call: "call"}


def short_session_id(session_id: str, length: int = _SHORT_ID) -> str:
    """The end of a UUID, which the commands also take. A job's name stays whole."""
    return session_id[-length:] if len(session_id) == _UUID_LENGTH else session_id


def step_kind(step: Step) -> str:
    return _STEP_KINDS[type(step)]


def step_title(step: Step) -> str:
    """A step's kind and subject, for a line that has no other place for the kind."""
    match step:
        case Call():
            return f"{step.tool} {safe.line(step.summary)}" if step.command else safe.line(step.summary)
        case ModelCall():
            return f"chat {step.label}"
        case Wait() | Worker():
            return f"{step_kind(step)} {step.label}"
    return step_kind(step)


def retries(call: ModelCall) -> str:
    return f"{len(call.retries)} {'retry' if len(call.retries) == 1 else 'retries'}"


def failing_tests(counts: TestCounts) -> list[str]:
    """The first names of failing tests, and how many more there are if that is known."""
    shown = list(counts.failing[:_SHOWN_FAILURES])
    more = max(len(counts.failing), counts.failed + counts.failed_earlier) - len(shown)
    return [*shown, f"and {more} more"] if shown and more > 0 and counts.unit == Unit.TESTS else shown


def test_results(counts: TestCounts) -> str:
    return f"{counts.passed} passed, {counts.failed} failed, {counts.skipped} skipped"


def test_summary(counts: TestCounts) -> str:
    """Such as `84 / 127: 80 passed, 4 failed, 0 skipped; outdated`."""
    return "; ".join((f"{counts.progress}: {test_results(counts)}", *counts.caveats))


def blocker_title(blocker: Blocker) -> str:
    """Its kind, and the subagent that waits if one does."""
    return f"{blocker.kind} of {subagent_name(blocker.subagent)}" if blocker.subagent else blocker.kind.value


def subject(blocker: Blocker) -> str:
    """What a check-in is about to do, or else the command or question that waits."""
    return blocker.check_in.about_to if blocker.check_in else blocker.summary


def check_in_lines(blocker: Blocker) -> list[tuple[str, str]]:
    """Each label of a blocker's check-in with its answer, or nothing if it has none."""
    return list(zip(LABELS, blocker.check_in.answers, strict=True)) if blocker.check_in else []


def asked(blocker: Blocker) -> str:
    """The command or question that waits, or nothing where the check-in says it all."""
    check_in = blocker.check_in
    return "" if check_in and blocker.summary in (check_in.message, check_in.about_to) else blocker.summary


def subagent_name(subagent: Subagent) -> str:
    """Its role, and the end of its id, which tells two of one role apart."""
    return f"subagent {subagent.role} ({subagent.id[-_SHORT_ID:]})"


def why_quiet(report: SessionReport) -> str:
    """Why a session raises no alert, or nothing. History is never called acknowledged: nobody saw it."""
    if not report.acknowledged:
        return ""
    return "from before the exporter started" if report.is_history else "acknowledged"
