from itertools import count

import pytest

from muse_exporter.outputs.otlp.batches import deliver_all
from tests.outputs.otlp.helpers import Clock, chokes_on, config_for, numbers, span, spans, takes_up_to
from tests.support.receiver import Answer, partial_success


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def deliver(receiver, clock):
    return lambda *arguments: deliver_all(config_for(receiver.url), *arguments, clock=clock, sleep=clock.sleep)


def test_batches_are_bounded_by_count_and_by_bytes(receiver, deliver):
    progress = []
    tally = deliver(spans(2000) + spans(3, start=2000, padding=400_000), progress.append)
    assert progress == [len(request.spans) for request in receiver.requests] == [1000, 1000, 2, 1]
    assert (tally.sent, tally.is_complete, numbers(receiver.spans)) == (2003, True, list(range(2003)))


def test_no_spans_means_no_request(receiver, deliver):
    assert deliver([]).is_complete
    assert receiver.requests == []


def test_passing_trouble_is_waited_out(receiver, deliver, clock):
    receiver.script.extend([500, 502, Answer(hang_up=True), 504, Answer(429, {"Retry-After": "8"})])
    assert deliver(spans(5)).is_complete
    assert (numbers(receiver.spans), clock.sleeps[-1]) == ([0, 1, 2, 3, 4], 8)


@pytest.mark.parametrize(
    ("answer", "longest_wait"),
    [
        *((status, 0) for status in (401, 403, 404, 308)),
        *((status, 15) for status in (429, 500, 503)),
        (Answer(429, {"Retry-After": "60"}), 240),
        (Answer(429, {"Retry-After": "86400"}), 0),
    ],
)
def test_it_gives_up_without_reading_the_rest(receiver, deliver, clock, answer, longest_wait):
    receiver.answer = answer
    tally = deliver(map(span, count()))
    assert (tally.gave_up, tally.is_complete, tally.sent, tally.undelivered) == (True, False, 0, 1000)
    assert tally.last_error.startswith("HTTP")
    assert clock.now <= longest_wait


def test_refusals_are_counted_and_never_sent_again(receiver, deliver):
    receiver.script.extend([400, partial_success(3)])
    tally = deliver(spans(2010))
    assert (tally.sent, tally.dropped, tally.is_complete) == (1007, {"rejected": 1000, "partial": 3}, False)
    assert len(receiver.requests) == 3


def test_a_batch_that_is_too_large_is_split(receiver, deliver):
    receiver.answer = takes_up_to(2000)
    tally = deliver([*spans(700), span("huge", 5000), *spans(700, start=700)])
    assert (tally.dropped, numbers(receiver.spans)) == ({"too_large": 1}, list(range(1400)))


def test_a_span_that_breaks_the_backend_costs_only_itself(receiver, deliver):
    receiver.answer = chokes_on("bad")
    tally = deliver([span("bad"), *spans(1500)])
    assert (tally.undelivered, tally.gave_up, numbers(receiver.spans)) == (1, False, list(range(1500)))
