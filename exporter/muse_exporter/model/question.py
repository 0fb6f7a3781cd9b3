"""A check-in that an agent has put with `ask`, and waits on."""

from typing import NamedTuple

from muse_exporter.model.check_in import CheckIn


class Question(NamedTuple):
    """A question whose `ask` is still running."""

    question_id: str
    """A digest of all that was asked, so that an answer fits no other question and no other wording."""
    asker: str
    """The session id of the main agent or of a worker."""
    asked_at: float
    check_in: CheckIn
    answer_folders: tuple[str, ...]
    """Where `ask` looks for its answer. The agent says so, so they are compared and never trusted."""


def answer_command(session_id: str, question_id: str) -> str:
    """The command line by which a person answers that question and no other."""
    return f"muse-exporter answer {session_id} yes|no --question {question_id}"
