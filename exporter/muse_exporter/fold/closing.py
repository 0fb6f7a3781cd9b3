"""Follows whether an agent's turn has ended by handing over in plain words."""

from dataclasses import dataclass
from functools import cached_property

from muse_exporter.fold.messages.todos import Todos


@dataclass
class ClosingMessage:
    """A completed run's last message. It is judged when first asked about, since a later run replaces most."""

    at: float
    text: str
    todos: Todos

    @cached_property
    def asks(self) -> str | None:
        from muse_exporter.fold.messages.hand_over import asking_part  # slow to load, and `backfill` never asks

        return asking_part(self.text, self.todos)


class Closing:
    """What has been said and left to do since a person's last message."""

    def __init__(self) -> None:
        self._text = ""
        self._todos = Todos.NONE_LEFT
        self._message: ClosingMessage | None = None

    @property
    def hand_over(self) -> ClosingMessage | None:
        """The message that waits for a person, if one does."""
        return self._message if self._message and self._message.asks else None

    @property
    def ends_with_question(self) -> bool:
        """Whether the closing message's last paragraph asks something, be it only an offer."""
        last_paragraph = self._message.text.rstrip().rpartition("\n\n")[2] if self._message else ""
        return any(word.rstrip("*_)\"'").endswith("?") for word in last_paragraph.split())

    def person_spoke(self) -> None:
        """Answers a hand-over. Todos that no hand-over was waiting on belong to work that has been left behind."""
        is_carried = self._todos is Todos.LEFT and self.hand_over is not None
        self._text, self._todos, self._message = "", Todos.CARRIED if is_carried else Todos.NONE_LEFT, None

    def said(self, text: str) -> None:
        self._text = text

    def todos_written(self, *, any_left: bool) -> None:
        self._todos = Todos.LEFT if any_left else Todos.NONE_LEFT

    def run_completed(self, at: float) -> None:
        """Takes the last message as the closing one, unless an earlier one is still unanswered."""
        if self._text and self.hand_over is None:
            self._message = ClosingMessage(at, self._text, self._todos)
        self._text = ""
