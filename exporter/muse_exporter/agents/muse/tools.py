"""Muse's tools: what each does, and the JSON inside their arguments and results."""

import zlib
from functools import lru_cache

from msgspec import Raw, Struct

from muse_exporter.agents.muse.decoding import BadJsonError, LenientDecoder, text_of
from muse_exporter.agents.muse.wire import Count
from muse_exporter.model.tools import Action, Arguments, CommandResult, GoalStatus, Tool, ToolResult
from muse_exporter.model.vocabulary import Outcome

_ACTIONS = {
    **dict.fromkeys(("bash", "shell", "powershell", "monitor"), Action.SHELL),
    **dict.fromkeys(("bash_input", "work_status"), Action.POLL),
    "work_stop": Action.STOP,
    **dict.fromkeys(("subagent_wait", "subagent_read_result"), Action.WAIT),
    **dict.fromkeys(("write_todos", "report_progress"), Action.REPORT),
    **dict.fromkeys(("read_file", "search", "web_search", "web_fetch"), Action.READ),
    **dict.fromkeys(("write_file", "edit_file"), Action.EDIT),
}

OUTCOMES = {
    "completed": Outcome.OK,
    "failed": Outcome.ERROR,
    "timed_out": Outcome.ERROR,
    "cancelled": Outcome.CANCELLED,
    "rejected": Outcome.DENIED,
}

_STOPPED_GOALS = {
    "blocked": GoalStatus.BLOCKED,
    "usage_limited": GoalStatus.OUT_OF_USAGE,
    "budget_limited": GoalStatus.OUT_OF_BUDGET,
}
_OUTCOMES_BY_OPENING = {b"tool failed:": Outcome.ERROR, b"tool denied:": Outcome.DENIED}


class _Arguments(Struct, gc=False):
    command: str | None = None
    workdir: str | None = None
    persistent: bool = False
    path: str | None = None
    content: str | None = None
    find: str | None = None
    replace: str | None = None
    pattern: str | None = None
    query: str | None = None
    url: str | None = None
    role: str | None = None
    session_id: Count | str | None = None
    status: str | None = None
    current_work: str | None = None
    next_work: str | None = None


class _Result(Struct, gc=False):
    command: str | None = None
    output: str = ""
    exit_code: int | None = None
    terminal_status: str | None = None
    execution_state: str | None = None
    session_id: Count | None = None
    truncated: bool = False
    persistent: bool | None = None
    """Given by a monitor that has started."""


_decode_arguments = LenientDecoder(_Arguments)
_decode_result = LenientDecoder(_Result)


@lru_cache(maxsize=256)
def tool_named(name: str | None) -> Tool:
    return Tool() if name is None else Tool(name, _ACTIONS.get(name, Action.OTHER))


def parse_arguments(tool: str, raw: Raw) -> Arguments:
    """Picks out the arguments that matter for this tool; none where the JSON is broken."""
    try:
        given = _decode_arguments(text_of(raw) or bytes(raw))
    except BadJsonError:
        return Arguments()
    action = _ACTIONS.get(tool)
    if action is Action.SHELL:
        return Arguments(command=given.command, workdir=given.workdir, persistent=given.persistent)
    digest = zlib.crc32(raw) if len(raw) else None
    if action is Action.EDIT:
        return Arguments(None, None, given.path, given.content, given.find, given.replace, given.path, digest=digest)
    if action is Action.POLL:
        handle = str(given.session_id)[:18]
        return Arguments(handle=int(handle) if handle.isdecimal() else None)
    if tool in ("create_goal", "update_goal"):
        status = given.status if tool == "update_goal" else "active"
        return Arguments(goal=None if status is None else _STOPPED_GOALS.get(status, GoalStatus.FREE))
    if tool == "report_progress":
        return Arguments(current_work=given.current_work, next_work=given.next_work)
    subject = given.pattern or given.path or given.query or given.url or given.role
    return Arguments(path=given.path, subject=subject, digest=digest)


def parse_result(raw: Raw, *, may_be_command: bool) -> ToolResult:
    """Decodes the text only if it may be a shell call's or a poll's."""
    command = _command_result(raw) if may_be_command else None
    is_command = command is not None and (command.output or command.still_running or command.outcome)
    text = command.output if command and is_command else str(raw, errors="replace")
    return ToolResult(harness_outcome(raw) is Outcome.DENIED, command, text)


def _command_result(raw: Raw) -> CommandResult | None:
    text = text_of(raw)
    if not text.startswith("{"):  # the harness answered in prose
        return None
    try:
        result = _decode_result(text)
    except BadJsonError:
        return None
    return CommandResult(
        command=result.command,
        output=result.output,
        truncated=result.truncated,
        exit_code=result.exit_code if abs(result.exit_code or 0) < 2**32 else None,
        outcome=OUTCOMES.get(result.terminal_status or ""),
        timed_out=result.terminal_status == "timed_out",
        still_running=result.execution_state == "background_running" or result.persistent is not None,
        handle=result.session_id,
        persistent=bool(result.persistent),
    )


def harness_outcome(raw: Raw) -> Outcome:
    """The verdict in a result's first words. Results have no error flag."""
    return _OUTCOMES_BY_OPENING.get(bytes(memoryview(raw)[1:13]), Outcome.OK)
