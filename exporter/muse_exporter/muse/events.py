"""What a log can say, in the project's own words. Times are Unix seconds; text is raw."""

from enum import Enum, auto

from msgspec import Struct

from muse_exporter.vocabulary import Outcome


class Usage(Struct, frozen=True, gc=False):
    """Tokens. Input includes cache reads and writes; output includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
        )


class Action(Enum):
    """What a tool does, whatever Muse calls it."""

    SHELL = auto()
    POLL = auto()
    READ = auto()
    EDIT = auto()
    OTHER = auto()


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
    goal_status: str | None = None
    current_work: str | None = None
    next_work: str | None = None
