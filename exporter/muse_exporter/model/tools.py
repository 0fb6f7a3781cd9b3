"""A tool call and its result, in words that belong to no one agent. Text is raw."""

from enum import Enum, auto

from msgspec import Struct

from muse_exporter.model.vocabulary import Outcome


class Action(Enum):
    """What a tool does, whatever the agent calls it."""

    SHELL = auto()
    POLL = auto()
    STOP = auto()
    """Stops work in the background."""
    WAIT = auto()
    """Waits for a worker, or asks after one."""
    REPORT = auto()
    """Only says how the work is going."""
    READ = auto()
    EDIT = auto()
    OTHER = auto()


class GoalStatus(Enum):
    """What stops the agent from working on its goal. A goal that is active or complete is `FREE`."""

    FREE = auto()
    BLOCKED = auto()
    OUT_OF_USAGE = auto()
    OUT_OF_BUDGET = auto()


class Tool(Struct, frozen=True, gc=False):
    """A tool's name, which is only shown and matched against the user's patterns, and what it does."""

    name: str = "unknown"
    action: Action = Action.OTHER


class Arguments(Struct, frozen=True, gc=False):
    """The arguments of a tool call that matter here."""

    command: str | None = None
    workdir: str | None = None
    path: str | None = None
    content: str | None = None
    """The whole file, for a write."""
    find: str | None = None
    replace: str | None = None
    subject: str | None = None
    """The path, pattern, query, address or role that the call is about."""
    handle: int | None = None
    """The background command that a poll asks after."""
    persistent: bool = False
    """The command is meant to run for as long as the session."""
    goal: GoalStatus | None = None
    """None unless the call sets the state of the agent's goal."""
    current_work: str | None = None
    next_work: str | None = None
    digest: int | None = None
    """Equal for equal arguments, also those that are not listed here. A command has none."""


class Request(Struct, gc=False):
    """A tool call as the model asked for it, so far as a record shows that."""

    call_id: str
    tool: Tool = Tool()
    arguments: Arguments = Arguments()


class CommandResult(Struct, gc=False):
    """What a shell call or a poll says of its command."""

    command: str | None
    output: str
    truncated: bool
    exit_code: int | None
    outcome: Outcome | None
    timed_out: bool
    still_running: bool
    handle: int | None
    """What a poll names the command by."""
    persistent: bool = False


class ToolResult(Struct, gc=False):
    """A tool's answer to the model."""

    looks_denied: bool
    command: CommandResult | None
    text: str = ""
    """A command's output, or else the result as the log spells it. It is only compared with others."""
