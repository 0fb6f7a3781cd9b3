"""Logs how delivery is going: once when that changes, not at every try."""

import logging

from muse_exporter.outputs.delivery.reply import Reply, Verdict

logger = logging.getLogger(__name__)


class ConditionLog:
    """Speaks of one kind of item, such as `span`, on its way to one endpoint."""

    def __init__(self, noun: str, endpoint: str, *, is_quiet: bool = False) -> None:
        self._noun, self._endpoint, self._is_quiet = noun, endpoint, is_quiet
        self._reported: set[str | None] = set()
        """The problems since the last clean delivery. Two that take turns are one condition."""

    def failing(self, reply: Reply) -> None:
        """Notes an answer after which the items are kept."""
        level = logging.ERROR if reply.verdict is Verdict.MISCONFIGURED else logging.WARNING
        message = f"Cannot deliver {self._noun}s to {self._endpoint}: {reply}. They are kept for a later try."
        self._once(reply.problem, level, message)

    def set_aside(self, reply: Reply, count: int) -> None:
        """Notes items that were taken out of the queue's way."""
        self._log(logging.WARNING, f"Setting aside {count} {self._noun}s that keep failing while others pass: {reply}")

    def settled(self, reply: Reply, dropped: int) -> None:
        """Notes a final answer, by which `dropped` items are lost."""
        if dropped:
            message = f"{self._endpoint} refused {dropped} {self._noun}(s) for good: {reply}."
            self._once(reply.problem, logging.ERROR, message)
        elif reply.problem:
            self._once(reply.problem, logging.WARNING, f"{self._endpoint}: {reply}.")
        elif self._reported:
            self._log(logging.INFO, f"{self._noun.capitalize()}s are being delivered to {self._endpoint} again.")
            self._reported.clear()

    def _once(self, problem: str | None, level: int, message: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._log(level, message)

    def _log(self, level: int, message: str) -> None:
        if not self._is_quiet:
            logger.log(level, message)
