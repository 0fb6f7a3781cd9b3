"""Copies a step with its names made safe. What becomes of its free text is up to `local` and `outbound`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

from muse_exporter.model.events import Arguments
from muse_exporter.model.stall import Stall
from muse_exporter.model.steps import Call, ModelCall, Retry, Run, Step, Wait, Worker
from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.views import safe
from muse_exporter.views.safe import optional

AnyStep = TypeVar("AnyStep", bound=Step)

_NO_ARGUMENTS = Arguments()


def without_free_text(raw: AnyStep) -> AnyStep:
    """A copy with safe names and no arguments, question or error text. Of the workspace, only its name stays.

    Keys and the commands' other details are left for joining and deciding, and are never to be shown.
    """
    step = replace(raw, run_id=safe.identifier(raw.run_id))
    match step:
        case Call():
            step.call_id, step.tool = safe.identifier(step.call_id), safe.name(step.tool)
            step.arguments, step.tests = _NO_ARGUMENTS, step.tests and step.tests.without_names()
            step.commits = ()
            if step.command and (program := safe.name(step.command.program)) != step.command.program:
                step.command = replace(step.command, program=program)
        case ModelCall():
            step.model, step.finish_reason = optional(safe.name, step.model), optional(safe.name, step.finish_reason)
            step.retries = list(map(safe_retry, step.retries))
        case Wait():
            step.program, step.text, step.check_in = safe.name(step.program), "", None
            step.decision, step.decided_by = optional(safe.name, step.decision), optional(safe.name, step.decided_by)
        case Worker():
            step.role, step.subagent_id = safe.name(step.role), safe.identifier(step.subagent_id)
            step.branch, step.base_sha = optional(safe.name, step.branch), optional(safe.name, step.base_sha)
        case Run():
            step.model, step.muse_version = optional(safe.name, step.model), optional(safe.name, step.muse_version)
            step.workspace = optional(safe.name, PurePath(step.workspace or "").name)
            step.branch, step.verdict = optional(safe.name, step.branch), optional(safe.name, step.verdict)
            step.agent, step.reason = safe.name(step.agent), None
    return step


def safe_stall(raw: Stall, name: Callable[[str], str]) -> Stall:
    """A stall whose program has been through `name`, also inside its texts."""
    program = name(raw.program)
    summary, gist = (safe.line(text.replace(raw.program, program)) for text in (raw.summary, raw.gist))
    return raw._replace(summary=summary, gist=gist, program=program)


def safe_tests(raw: TestCounts, line: Callable[[str], str]) -> TestCounts:
    """Counts whose names of failing tests have been through `line`."""
    return raw._replace(failing=tuple(map(line, raw.failing)), failing_in=())


def safe_retry(raw: Retry) -> Retry:
    return raw._replace(error_kind=safe.name(raw.error_kind))
