"""Muse's tools: what each does, and the JSON inside their arguments and results."""

from msgspec import Raw, Struct

from muse_exporter.agents.muse.decoding import BadJsonError, LenientDecoder, text_of
from muse_exporter.agents.muse.wire import Count
from muse_exporter.model.events import Action, Arguments
from muse_exporter.model.vocabulary import Outcome

ACTIONS = {
    **dict.fromkeys(("bash", "shell", "powershell"), Action.SHELL),
    "bash_input": Action.POLL,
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

NO_ARGUMENTS = Arguments()


class _Arguments(Struct, gc=False):
    command: str | None = None
    workdir: str | None = None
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


class CommandResult(Struct, gc=False):
    command: str | None = None
    output: str = ""
    exit_code: int | None = None
    terminal_status: str | None = None
    execution_state: str | None = None
    session_id: Count | None = None
    truncated: bool = False

    @property
    def still_running(self) -> bool:
        return self.execution_state == "background_running"


_decode_arguments = LenientDecoder(_Arguments)
_decode_result = LenientDecoder(CommandResult)


def parse_arguments(tool: str, raw: Raw) -> Arguments:
    try:
        given = _decode_arguments(text_of(raw) or bytes(raw))
    except BadJsonError:
        return NO_ARGUMENTS
    action = ACTIONS.get(tool)
    if action is Action.SHELL:
        return Arguments(command=given.command, workdir=given.workdir)
    if action is Action.EDIT:
        return Arguments(None, None, given.path, given.content, given.find, given.replace, subject=given.path)
    if action is Action.POLL:
        handle = str(given.session_id)[:18]
        return Arguments(handle=int(handle) if handle.isdecimal() else None)
    if tool in ("create_goal", "update_goal"):
        return Arguments(goal_status=given.status if tool == "update_goal" else "active")
    if tool == "report_progress":
        return Arguments(current_work=given.current_work, next_work=given.next_work)
    return Arguments(path=given.path, subject=given.pattern or given.path or given.query or given.url or given.role)


def parse_result(raw: Raw) -> CommandResult | None:
    """A shell call's or a poll's result; None where the harness answered in prose."""
    text = text_of(raw)
    if not text.startswith("{"):
        return None
    try:
        result = _decode_result(text)
    except BadJsonError:
        return None
    if result.exit_code is not None and abs(result.exit_code) >= 2**32:
        result.exit_code = None
    return result


def harness_outcome(raw: Raw) -> Outcome:
    """The verdict in a result's first words. Results have no error flag."""
    opening = bytes(memoryview(raw)[1:13])
    return {b"tool failed:": Outcome.ERROR, b"tool denied:": Outcome.DENIED}.get(opening, Outcome.OK)


def usual_output_path(task_id: str | None, call_id: str) -> str | None:
    """Where the whole of a result that was cut is kept, below the log's folder."""
    return task_id and f"tool-outputs/{task_id}/{call_id}-bash.txt"
