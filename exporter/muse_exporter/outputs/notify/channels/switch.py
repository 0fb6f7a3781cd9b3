"""The timing of a dead man's switch: a delayed message that is put off for as long as work is open."""

import math
from hashlib import sha256

from muse_exporter.outputs.notify.channel import Outlook
from muse_exporter.settings import Settings

# As shares of the delay. At 30 minutes that is 96 renewals a day, and at most 144 + 12 messages of ntfy.sh's 250.
_RENEW_AFTER = 1 / 2
_ARM_AFTER = 1 / 30  # a short turn is not worth two messages
_MESSAGE_COST = 1 / 3
_SAVINGS = 10 * _MESSAGE_COST


def switch_id(settings: Settings) -> str:
    """The same after a restart, and different for each exporter that shares a topic."""
    return "unheard-" + sha256(f"{settings.host} {settings.state_dir}".encode(errors="replace")).hexdigest()[:16]


class Switch:
    """Says when to arm, renew and withdraw the message.

    A stop leaves it armed, since nobody watches the work then. Withdrawing is never put off, since a laptop may be
    closed as soon as its work ends. Arming waits when work has opened and closed more often than the budget allows.
    """

    def __init__(self, delay: float) -> None:
        self.delay = delay
        # An earlier process may have left it armed, so it starts as one that has gone off.
        self._armed_at: float | None = -math.inf
        self._open_since: float | None = -math.inf
        self._paid_until = -math.inf

    def due_at(self, outlook: Outlook) -> float | None:
        """When the next message is to be sent. It also notes since when work has been open."""
        if not outlook.open_work:
            self._open_since = None
            return None if self._armed_at is None else outlook.now
        if self._open_since is None:
            self._open_since = outlook.now
        if self._armed_at is not None:
            return max(outlook.now, self._armed_at + self.delay * _RENEW_AFTER)
        return max(outlook.now, self._open_since + self.delay * _ARM_AFTER, self._paid_until)

    def is_to_be_armed(self, outlook: Outlook) -> bool:
        """Whether the message that is due arms it. One that has gone off, as during a sleep, is withdrawn first."""
        has_gone_off = self._armed_at is not None and outlook.now >= self._armed_at + self.delay
        return bool(outlook.open_work) and not has_gone_off

    def note(self, now: float, *, is_armed: bool) -> None:
        """Notes a message that the server accepted."""
        self._armed_at = now if is_armed else None
        self._paid_until = max(self._paid_until, now - self.delay * _SAVINGS) + self.delay * _MESSAGE_COST

    def note_unanswered(self) -> None:
        """Notes a try to arm it that the server may have taken."""
        if self._armed_at is None:
            self._armed_at = -math.inf
