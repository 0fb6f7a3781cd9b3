from itertools import count

import pytest

from muse_exporter.outputs.otlp.one_off import deliver_all
from tests.outputs.otlp.helpers import Clock, chokes_on, config_for, numbers, span, spans, takes_up_to
from tests.support.receiver import Answer, partial_success


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def deliver(receiver, clock):
    return lambda encoded: deliver_all(config_for(receiver.url), encoded, clock, clock.sleep)


def test_batches_are_bounded_by_count_and_by_bytes(receiver, deliver):
    tally = deliver(spans(2000) + spans(3, start=2000, padding=400_000))
    assert [len(request.spans) for request in receiver.requests] == [1000, 1000, 2, 1]
    assert (tally.sent, tally.not_accepted, numbers(receiver.spans)) == (2003, 0, list(range(2003)))


def test_no_spans_means_no_request(receiver, deliver):
    assert deliver([]) == (0, 0, None, False)
    assert receiver.requests == []


def test_passing_trouble_is_waited_out(receiver, deliver, clock):
    receiver.script.extend([500, 502, Answer(hang_up=True), 504, Answer(429, {"Retry-After": "8"})])
    assert deliver(spans(5)) == (5, 0, None, False)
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
    assert (tally.gave_up, tally.sent, tally.not_accepted) == (True, 0, 1000)
    assert str(tally.last_error).startswith("HTTP")
    assert clock.now <= longest_wait


def test_refusals_are_counted_and_never_sent_again(receiver, deliver):
    receiver.script.extend([400, partial_success(3)])
    tally = deliver(spans(2010))
    assert (tally.sent, tally.not_accepted, tally.last_error.problem) == (1007, 1003, "partial success")
    assert len(receiver.requests) == 3


def test_a_batch_that_is_too_large_is_split(receiver, deliver):
    receiver.answer = takes_up_to(2000)
    tally = deliver([*spans(700), span("huge", 5000), *spans(700, start=700)])
    assert (tally.not_accepted, tally.last_error.status, numbers(receiver.spans)) == (1, 413, list(range(1400)))


def test_a_span_that_breaks_the_backend_costs_only_itself(receiver, deliver):
    receiver.answer = chokes_on("bad")
    tally = deliver([span("bad"), *spans(1500)])
    assert (tally.not_accepted, tally.gave_up, numbers(receiver.spans)) == (1, False, list(range(1500)))


def test_bad_spans_in_every_batch_cost_only_themselves_and_nothing_is_logged(receiver, deliver, caplog):
    receiver.answer = chokes_on("bad")
    tally = deliver(span("bad") if number % 300 == 7 else span(number) for number in range(2500))
    assert (tally.sent, tally.not_accepted, tally.last_error.status, tally.gave_up) == (2491, 9, 500, False)
    assert (len(receiver.spans), caplog.messages) == (2491, [])


def test_the_error_is_the_one_that_lost_spans(receiver, deliver):
    receiver.script.extend([400, 503])
    assert deliver(spans(1001)).last_error.status == 400
