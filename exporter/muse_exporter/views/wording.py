"""Words that the terminal and the pages share. Whatever is passed in has been made safe by `local`."""

import re

from muse_exporter.model.check_in import LABELS
from muse_exporter.model.report import Blocker
from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait, Worker
from muse_exporter.model.vocabulary import TestCounts

_STEP_KINDS = {Run: "run", Worker: "subagent", ModelCall: "model", Wait: "wait", Call: "call"}


def step_kind(step: Step) -> str:
    return _STEP_KINDS[type(step)]


def step_title(step: Step) -> str:
    """A step's kind and subject, for a line that has no other place for the kind."""
    match step:
        case Call():
            return f"{step.tool} {step.summary}" if step.command else step.summary
        case ModelCall():
            return f"chat {step.label}"
        case Wait() | Worker():
            return f"{step_kind(step)} {step.label}"
    return step_kind(step)


def retries(call: ModelCall) -> str:
    return f"{len(call.retries)} {'retry' if len(call.retries) == 1 else 'retries'}"


def test_results(counts: TestCounts) -> str:
    return f"{counts.passed} passed, {counts.failed} failed, {counts.skipped} skipped"


def check_in_lines(blocker: Blocker) -> list[tuple[str, str]]:
    """Each label of a blocker's check-in with its answer, or nothing if it has none."""
    return list(zip(LABELS, blocker.check_in, strict=True)) if blocker.check_in else []


def around_check_in(blocker: Blocker) -> tuple[str, str]:
    """What was said before and after the four lines of a check-in. Without one, all is before."""
    text = blocker.summary
    if blocker.check_in is None:
        return text, ""
    for label, answer in check_in_lines(blocker):
        text = re.sub(rf"(?i)[-*_]*{label}[*_:\s]+{re.escape(answer)}", "\0", text, count=1)
    before, *after = (piece.strip() if any(map(str.isalnum, piece)) else "" for piece in text.split("\0"))
    return before, " ".join(filter(None, after))
