"""Writes the records of a request to the model."""

from muse_exporter.demo.writer.log import Log
from muse_exporter.demo.writer.task import Task

MAX_ATTEMPTS = 10


class ModelCall(Task):
    """A request to the model, open until `complete` or `fail`."""

    def __init__(self, log: Log, model: str) -> None:
        super().__init__(log, "model.meta.response")
        self.model = model
        self.attempt = 1
        self.started_at = log.clock.now
        self.propose()
        self.schedule(f"model:{self.task_id}")
        self.event("started")

    def retry(self, error_kind: str = "rate_limited", delay: float = 60) -> None:
        """Schedules another attempt. The caller moves the clock over the back-off."""
        self._status("retry_scheduled", error_kind=error_kind, retry_delay_ms=round(delay * 1000))
        self.attempt += 1

    def complete(
        self,
        *,
        input_tokens: int = 1000,
        output_tokens: int = 100,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
        reasoning_tokens: int = 0,
        finish_reason: str = "stop",
    ) -> None:
        self._status("stream_succeeded", error_kind="stream_succeeded")
        self.log.run_event(
            "model_completed",
            run_id=self.run_id,
            model=self.model,
            duration_ms=round((self.log.clock.now - self.started_at) * 1000),
            finish_reason=finish_reason,
            usage={
                "input_tokens": input_tokens,
                "output_tokens": output_tokens,
                "cache_read_tokens": cache_read_tokens,
                "cache_write_tokens": cache_write_tokens,
                "reasoning_tokens": reasoning_tokens,
            },
        )
        self.close("completed")

    def fail(self, reason: str = "API error 429: rate limited") -> None:
        self.close("failed", reason=reason)

    def _status(self, phase: str, **facts: object) -> None:
        facet = {
            "kind": "external_attempt",
            "operation": "model.response",
            "attempt": self.attempt,
            "max_attempts": MAX_ATTEMPTS,
            **facts,
        }
        self.event("status", message="", details={"phase": phase, "facets": [facet]})
