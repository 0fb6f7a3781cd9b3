import pytest

from muse_exporter.outputs.otlp.sender_thread import Sender
from muse_exporter.settings import Settings
from muse_exporter.storage.database import transaction
from tests.outputs.otlp.helpers import config_for, numbers, queue, spans
from tests.support.exporter import wait_for
from tests.support.receiver import Answer


@pytest.fixture
def start(receiver, connection, tmp_path):
    senders = []

    def start_sender():
        senders.append(Sender(config_for(receiver.url, TIMEOUT=120_000), Settings(state_dir=tmp_path / "state")))
        senders[-1].start()
        return senders[-1]

    yield start_sender
    receiver.release()
    for sender in senders:
        sender.stop()


def test_it_sends_what_was_left_and_what_it_is_woken_for_and_its_totals_last(receiver, connection, start):
    queue(connection, spans(2))
    sender = start()
    wait_for(lambda: sender.stats.sent == 2)
    queue(connection, spans(1, start=2))
    sender.wake()
    wait_for(lambda: sender.stats.sent == 3)
    sender.stop()
    assert not sender.is_alive
    assert (start().stats.sent, numbers(receiver.spans)) == (3, [0, 1, 2])


def test_a_hanging_backend_holds_up_neither_stats_nor_stopping(receiver, connection, start):
    receiver.answer = Answer(hang=True)
    queue(connection, spans(2), now=7)
    sender = start()
    wait_for(lambda: receiver.requests)
    queue(connection, spans(3), now=8)
    assert (sender.stats.pending, sender.stats.oldest_queued_at) == (5, 7)
    sender.stop()
    assert sender.is_alive, "the request is still hanging"


def test_a_locked_state_file_is_waited_out_without_sending_again(receiver, connection, start, caplog):
    queue(connection, spans(2))
    with transaction(connection):
        sender = start()
        wait_for(lambda: "database is locked" in caplog.text)
        assert (sender.is_alive, sender.stats.pending) == (True, 2)
    wait_for(lambda: sender.stats.sent == 2)
    assert len(receiver.requests) == 1
