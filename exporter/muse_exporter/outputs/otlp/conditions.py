"""Tells the log how delivery is going: once when that changes, not at every try."""

import logging

from muse_exporter.outputs.otlp.reply import Reply, Verdict

logger = logging.getLogger(__name__)


class ConditionLog:
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._reported: set[str | None] = set()
        """The problems since the last clean delivery. Two that take turns are one condition."""

    def failing(self, reply: Reply) -> None:
        if self._is_new(reply.problem):
            level = logging.ERROR if reply.verdict is Verdict.MISCONFIGURED else logging.WARNING
            logger.log(level, "Cannot deliver spans to %s: %s. They are kept for a later try.", self._endpoint, reply)

    def settled(self, reply: Reply, dropped: int) -> None:
        if not reply.problem:
            if self._reported:
                logger.info("Spans are being delivered to %s again.", self._endpoint)
            self._reported.clear()
        elif self._is_new(reply.problem):
            if dropped:
                logger.error("%s refused %d span(s) for good: %s.", self._endpoint, dropped, reply)
            else:
                logger.warning("%s: %s.", self._endpoint, reply)

    def _is_new(self, problem: str | None) -> bool:
        is_new = problem not in self._reported
        self._reported.add(problem)
        return is_new
