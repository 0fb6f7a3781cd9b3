"""What a person decided about a session, with who, when and by which way."""

from dataclasses import dataclass
from enum import StrEnum


class Choice(StrEnum):
    """What was decided."""

    YES = "yes"
    NO = "no"
    ACKNOWLEDGED = "acknowledged"
    UNACKNOWLEDGED = "unacknowledged"
    HAPPENED = "happened"
    DID_NOT_HAPPEN = "did_not_happen"
    APPROVED = "approved"
    DENIED = "denied"


class Way(StrEnum):
    """How a decision arrived."""

    COMMAND = "command"
    PAGE = "page"
    API = "api"
    NOTIFICATION = "notification"
    AGENT = "agent"
    """In the agent's own interface, whose log does not name the person."""


@dataclass(frozen=True, slots=True)
class Decision:
    """One entry of the record. It is stored as JSON, so a new field needs a default."""

    at: float
    choice: Choice
    way: Way
    by: str | None = None
    note: str | None = None
    subject: str | None = None
    """What it is about: what the agent was about to do, a program, or the names of alerts."""
    key: str | None = None
    """The id of the question, or the key of the approval or the button, which can be decided only once."""
    asked_at: float | None = None
    run_id: str | None = None
    call_id: str | None = None
    result_id: str | None = None
    """What the other side calls the result of the call's effect."""
