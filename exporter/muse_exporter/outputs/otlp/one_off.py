"""Delivery for `backfill`: the sender that `serve` uses, with an outbox in memory and a limit on patience."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from muse_exporter.outputs.delivery.backoff import MAX_RETRY_AFTER
from muse_exporter.outputs.delivery.condition_log import ConditionLog
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.outbox_sender import MAX_BATCH_SPANS, OutboxSender
from muse_exporter.storage.database import in_memory, transaction
from muse_exporter.storage.outbox import Outbox

_PATIENCE = 15.0
"""Seconds of failure after which it gives up."""
_THROTTLED_TRIES = 5
"""A backend that asks us to wait is alive, and gets this many tries however long they take."""


class Tally(NamedTuple):
    """What became of the spans that were read."""

    sent: int
    not_accepted: int
    last_error: Reply | None
    gave_up: bool
    """If so, the remaining spans were not even read."""


def deliver_all(
    config: OtlpConfig,
    spans: Iterable[bytes],
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Tally:
    """Sends `spans`, reading one batch ahead at most."""
    unread, read, fatal = iter(spans), 0, None
    with closing(in_memory()) as connection, closing(Client(config)) as client:
        outbox = Outbox(connection, sys.maxsize)
        log = ConditionLog("span", config.display_url, is_quiet=True)
        sender = OutboxSender(client, connection, sys.maxsize, log, clock)
        while not fatal and (batch := list(islice(unread, MAX_BATCH_SPANS))):
            read += len(batch)
            with transaction(connection):
                outbox.forget_set_aside()
                outbox.add(batch, clock())
            fatal = _drain(sender, clock, sleep)
        sent = outbox.stats().sent
    return Tally(sent, read - sent, fatal or sender.last_refusal, gave_up=fatal is not None)


def _drain(sender: OutboxSender, clock: Callable[[], float], sleep: Callable[[float], None]) -> Reply | None:
    """Sends until nothing is due. Returns the failure that it gave up on, if any."""
    failing_since, tries = clock(), 0
    while sender.idle_time() == 0:
        pause = sender.step()
        if not (failure := sender.failure):
            failing_since, tries = clock(), 0
            continue
        tries += 1
        is_hopeless = failure.verdict is Verdict.MISCONFIGURED or (failure.retry_after or 0) > MAX_RETRY_AFTER
        has_turn = failure.verdict is Verdict.THROTTLED and tries < _THROTTLED_TRIES
        if is_hopeless or (clock() + pause - failing_since > _PATIENCE and not has_turn):
            return failure
        sleep(pause)
    return None
