import pytest

from muse_exporter.storage.database import transaction
from muse_exporter.storage.outbox import DropReason, Outbox, OutboxStats


def test_adding_is_part_of_the_callers_transaction(connection):
    outbox = Outbox(connection, 100)

    def fail_after_adding():
        with transaction(connection):
            outbox.add([b"a"], now=1)
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fail_after_adding()
    assert (outbox.stats(), outbox.oldest(9, 99)) == (OutboxStats(), [])


def test_a_batch_ends_at_either_bound_but_is_never_empty(connection):
    outbox = Outbox(connection, 100)
    outbox.add([b"aaaa", b"bb", b"c"], now=1)
    assert [len(outbox.oldest(*bounds)) for bounds in [(9, 99), (2, 99), (9, 6), (9, 1)]] == [3, 2, 2, 1]


def test_past_the_cap_the_oldest_go_and_that_is_logged_once(connection, caplog):
    outbox = Outbox(connection, 30)
    for number in range(10):
        outbox.add([b"%10d" % number], now=number)
    assert [int(queued.span) for queued in outbox.oldest(9, 99)] == [7, 8, 9]
    stats = outbox.stats()
    assert (stats.pending, stats.oldest_queued_at, stats.dropped["overflow"], len(caplog.records)) == (3, 7, 7, 1)


def test_settled_spans_make_room(connection):
    outbox = Outbox(connection, 4)
    outbox.add([b"aa", b"bb"], now=1)
    outbox.settle([1, 2], 1, DropReason.PARTIAL)
    Outbox(connection, 4).add([b"cc", b"dd"], now=2)
    assert outbox.stats() == OutboxStats(2, 0, 2, 1, {"rejected": 0, "partial": 1, "too_large": 0, "overflow": 0})


def test_a_span_that_overflows_in_flight_or_set_aside_is_counted_once(connection):
    outbox = Outbox(connection, 3)
    outbox.add([b"a", b"b", b"c"], now=1)
    outbox.set_aside([1])
    outbox.add([b"d", b"e"], now=2)
    outbox.settle([2, 3])
    stats = outbox.stats()
    assert (stats.pending, stats.set_aside, stats.sent, stats.dropped["overflow"]) == (2, 0, 1, 2)
