import logging
import random
import sqlite3

import pytest

from muse_exporter.durations import HOUR
from muse_exporter.outputs.delivery.condition_log import ConditionLog
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.outbox_sender import OutboxSender
from muse_exporter.storage.outbox import Outbox
from tests.outputs.otlp.helpers import ROOMY, Clock, chokes_on, config_for, numbers, queue, span, spans, takes_up_to
from tests.support.receiver import Answer, partial_success


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def sender(receiver, connection, clock):
    return OutboxSender(Client(config_for(receiver.url)), connection, ROOMY, ConditionLog("span", "the backend"), clock)


@pytest.fixture
def run(sender, connection, clock):
    """Drives the sender as its thread would, for some seconds of the fake clock, and returns the stats."""

    def run_for(seconds):
        end = clock.now + seconds
        while clock.now < end and (wait := sender.step() or sender.idle_time()) is not None:
            clock.sleep(wait)
        return Outbox(connection, ROOMY).stats()

    return run_for


def test_all_is_sent_in_order_and_then_there_is_nothing_to_wake_for(receiver, connection, sender, run):
    queue(connection, spans(2500))
    assert run(1).sent == 2500
    assert [int(each.name) for each in receiver.spans] == list(range(2500))
    assert (len(receiver.requests), sender.idle_time()) == (3, None)


@pytest.mark.parametrize("answer", [301, 401, 403, 404, 429, 500, 502, 503, 504, Answer(hang_up=True)])
def test_an_outage_loses_nothing_sets_nothing_aside_and_is_logged_once(
    receiver, connection, run, clock, caplog, answer
):
    caplog.set_level(logging.INFO)
    receiver.answer = answer
    queue(connection, spans(20))
    stats = run(600)
    assert (stats.pending, stats.set_aside, stats.oldest_queued_at) == (20, 0, 100)
    assert max(clock.sleeps[:5]) < 3
    assert 20 < max(clock.sleeps) <= 30
    receiver.answer = 200
    assert (run(1).sent, numbers(receiver.spans)) == (20, list(range(20)))
    assert [message.split()[0] for message in caplog.messages] == ["Cannot", "Spans"]


@pytest.mark.parametrize(("asked", "waited"), [("45", 45), ("999999", 300)])
def test_retry_after_is_obeyed_up_to_a_cap(receiver, connection, sender, asked, waited):
    receiver.answer = Answer(503, {"Retry-After": asked})
    queue(connection, spans(2))
    assert [sender.step() for _ in range(5)] == [waited] * 5
    assert len(receiver.requests) == 5


@pytest.mark.parametrize(("answer", "reason", "lost"), [(400, "rejected", 1000), (partial_success(7), "partial", 7)])
def test_a_refusal_is_counted_logged_and_not_sent_again(receiver, connection, run, caplog, answer, reason, lost):
    receiver.script.append(answer)
    queue(connection, spans(1005))
    stats = run(1)
    assert (stats.dropped[reason], stats.sent, stats.pending, len(receiver.requests)) == (lost, 1005 - lost, 0, 2)
    assert f"refused {lost} span(s) for good" in caplog.text


def test_a_batch_that_is_too_large_is_split(receiver, connection, run):
    receiver.answer = takes_up_to(2000)
    queue(connection, [*spans(700), span("huge", 5000), *spans(700, start=700)])
    assert (run(0.1).dropped["too_large"], numbers(receiver.spans)) == (1, list(range(1400)))


@pytest.mark.parametrize("status", [500, 403, 502])
@pytest.mark.parametrize("position", [0, 600, 1200])
def test_a_bad_span_is_set_aside_alone_and_tried_again_later(receiver, connection, run, status, position):
    receiver.answer = chokes_on("bad", status)
    queue(connection, [*spans(position), span("bad"), *spans(1200 - position, start=position)])
    stats = run(120)
    assert (stats.pending, stats.set_aside, numbers(receiver.spans)) == (0, 1, list(range(1200)))
    receiver.answer = 200
    stats = run(2 * HOUR)
    assert (stats.set_aside, stats.sent) == (0, 1201)


def test_many_bad_spans_block_nothing_and_cause_no_storm(receiver, connection, run):
    receiver.answer = chokes_on("bad")
    queue(connection, [span("bad")] * 900)
    run(10)
    queue(connection, spans(5))
    stats = run(600)
    assert (stats.pending, stats.set_aside, numbers(receiver.spans)) == (0, 900, [0, 1, 2, 3, 4])
    assert len(receiver.requests) < 600


@pytest.mark.parametrize("seed", range(5))
def test_a_fickle_backend_gets_each_span_exactly_once(receiver, connection, run, seed):
    chance = random.Random(seed)
    receiver.answer = lambda _: chance.choice([200, 200, 401, 429, 500, 503, Answer(hang_up=True)])
    for start in range(0, 300, 30):
        queue(connection, spans(30, start))
        run(5)
    assert (run(100 * HOUR).sent, numbers(receiver.spans)) == (300, list(range(300)))


def test_what_cannot_be_noted_is_not_sent_again(receiver, connection, sender, run):
    queue(connection, spans(3))
    connection.execute("PRAGMA query_only = ON")
    for _ in range(5):
        with pytest.raises(sqlite3.OperationalError):
            sender.step()
    connection.execute("PRAGMA query_only = OFF")
    assert (run(1).sent, len(receiver.requests)) == (3, 1)


def test_a_partial_success_loses_no_more_than_was_sent(receiver, connection, run):
    receiver.answer = partial_success(99)
    queue(connection, spans(5))
    stats = run(1)
    assert (stats.dropped["partial"], stats.sent) == (5, 0)
