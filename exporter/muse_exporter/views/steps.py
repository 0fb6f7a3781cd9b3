"""Copies a step with its names made safe. What becomes of its free text is up to `local` and `outbound`."""

from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from muse_exporter.model.stall import Stall
from muse_exporter.model.steps import Call, ModelCall, Retry, Run, Step, Wait, Worker
from muse_exporter.model.tools import Arguments
from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.views import names, safe
from muse_exporter.views.safe import optional

AnyStep = TypeVar("AnyStep", bound=Step)

_NO_ARGUMENTS = Arguments()


class Naming(NamedTuple):
    """What becomes of each kind of name."""

    identifier: Callable[[str], str]
    word: Callable[[str], str]
    program: Callable[[str], str]
    role: Callable[[str], str]
    repository: Callable[[str], str]
    branch: Callable[[str], str]


LOCAL = Naming(safe.identifier, safe.name, safe.name, safe.name, safe.name, safe.name)
OUTBOUND = Naming(names.identifier, names.word, names.program, names.role, names.repository, names.branch)
"""Also drops free text that stands in the place of a name."""


def without_free_text(raw: AnyStep, naming: Naming) -> AnyStep:
    """A copy with safe names and no arguments, question or error text. Of the workspace, only its name stays.

    Keys and the commands' other details are left for joining and deciding, and are never to be shown.
    """
    step, word = replace(raw, run_id=naming.identifier(raw.run_id)), naming.word
    match step:
        case Call():
            step.call_id, step.tool = naming.identifier(step.call_id), word(step.tool)
            step.arguments, step.tests = _NO_ARGUMENTS, step.tests and step.tests.without_names()
            step.commits = ()
            if step.command and (program := naming.program(step.command.program)) != step.command.program:
                step.command = replace(step.command, program=program)
        case ModelCall():
            step.model, step.finish_reason = optional(word, step.model), optional(word, step.finish_reason)
            step.retries = [safe_retry(retry, word) for retry in step.retries]
        case Wait():
            step.program, step.text, step.check_in = naming.program(step.program), "", None
            step.decision, step.decided_by = optional(word, step.decision), optional(word, step.decided_by)
        case Worker():
            step.role, step.subagent_id = naming.role(step.role), safe.identifier(step.subagent_id)
            step.branch, step.base_sha = optional(safe.name, step.branch), optional(safe.name, step.base_sha)
        case Run():
            step.model, step.muse_version = optional(word, step.model), optional(word, step.muse_version)
            step.workspace = optional(naming.repository, PurePath(step.workspace or "").name)
            step.branch, step.verdict = optional(naming.branch, step.branch), optional(safe.name, step.verdict)
            step.agent, step.reason = naming.role(step.agent), None
    return step


def safe_stall(raw: Stall, name: Callable[[str], str]) -> Stall:
    """A stall whose program has been through `name`, also inside its texts."""
    program = name(raw.program)
    summary, gist = (safe.line(text.replace(raw.program, program)) for text in (raw.summary, raw.gist))
    return raw._replace(summary=summary, gist=gist, program=program)


def safe_tests(raw: TestCounts, line: Callable[[str], str]) -> TestCounts:
    """Counts whose names of failing tests have been through `line`."""
    return raw._replace(failing=tuple(map(line, raw.failing)), failing_in=())


def safe_retry(raw: Retry, word: Callable[[str], str]) -> Retry:
    """A retry whose kind of error has been through `word`."""
    return raw._replace(error_kind=word(raw.error_kind))
