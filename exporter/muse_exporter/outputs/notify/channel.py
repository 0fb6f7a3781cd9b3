"""The interface of a notification channel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from muse_exporter.model.notice import Notice
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.views.notices.length import TEXT_BYTES

_BREAKS = str.maketrans({"<": "<\u200b", "@": "@\u200b", "]": "]\u200b"})


def without_markup(text: str) -> str:
    """Breaks `<!channel>`, `@all` and `[text](link)` with an invisible space, since chat services act on them."""
    return text.translate(_BREAKS)


class Outlook(NamedTuple):
    """What a channel's periodic duty may need to know."""

    now: float
    open_work: int
    """How many sessions in the channel's lanes have work open. Always 0 for a second reviewer's channel."""
    firing: Callable[[], list[Notice]]
    """Words afresh each notice that the channel has accepted and that still fires."""


class Replies(ABC):
    """The way back from a channel's buttons. It is used by a thread of its own."""

    presser: str | None
    """The name under which a press goes on record."""

    @abstractmethod
    def listen(self, position: str | None, hear: Callable[[str, str], None]) -> Reply:
        """Hands `hear` the position and text of each reply after `position`, until the connection ends."""

    @abstractmethod
    def hang_up(self) -> None:
        """Ends `listen`, from any thread."""

    @abstractmethod
    def tell(self, notice_id: str, title: str, text: str) -> Reply:
        """Says something to the channel's readers about a press."""


class Channel(ABC):
    """One destination. It is used by one thread, one call at a time, and each call returns within a time limit.

    A constructor refuses a malformed URL with ValueError. Neither that nor a `Reply` may quote the URL.
    """

    is_local = False
    """Whether it is on this machine, and so is told what the local page shows."""
    can_withdraw = False
    """Whether a notice replaces the one with its id, and a resolved one takes that away without a sound."""
    digest_from: int | None = 4
    """How many notices that are due together become one digest. None for a reader that does its own grouping."""
    text_bytes = TEXT_BYTES
    """How long a notice's text may be."""
    replies: Replies | None = None
    """Set where its notices are to have buttons."""

    @abstractmethod
    def send(self, notice: Notice) -> Reply:
        """Makes one try. Anything but `ACCEPTED` is tried again later."""

    def check(self) -> Reply | None:
        """Whether it can be reached, without telling anyone anything. None if only a notice would show that."""
        return None

    def duty_due_at(self, outlook: Outlook) -> float | None:
        """When `do_duty` is next to be called, if at all. It is asked again after any change."""
        return None

    def do_duty(self, outlook: Outlook) -> Reply:
        """Renews what would otherwise run out. A failure is counted and retried like that of a notice."""
        return Reply(Verdict.ACCEPTED)
