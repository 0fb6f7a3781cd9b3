import shutil
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from muse_exporter.model.stamp import Stamp
from muse_exporter.tail import dormant as dormant_module
from muse_exporter.tail import events as events_module
from muse_exporter.tail.catalog import Catalog
from muse_exporter.tail.dormant import DormantLogs
from muse_exporter.tail.events import FileEvents
from tests.support.sessions import begin

needs_events = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture
def events():
    with closing(FileEvents()) as events:
        events.open()
        yield events


def old_logs(store, events):
    logs, dormant = [begin(store) for _ in range(9)], DormantLogs(events)
    for found in Catalog([store]).discover(time.time()):
        dormant.add(*found)
    return logs, dormant


@needs_events
def test_a_file_event_wakes_an_old_log_without_a_sweep(store, events):
    logs, dormant = old_logs(store, events)
    logs[0].marker()
    logs[1].path.chmod(0o600)
    shutil.rmtree(logs[2].folder)
    assert events.dispatch()
    assert set(dormant.changed(sweeps=False)) == {(str(logs[0].path), True), (str(logs[2].path), False)}
    assert (len(dormant), events.are_reliable) == (7, True)


def test_the_sweep_finds_what_lost_events_do_not_and_then_speeds_up(store, events, monkeypatch):
    monkeypatch.setattr(dormant_module, "SWEPT_BESIDE_EVENTS", 2)
    logs, dormant = old_logs(store, events)
    logs[3].marker()
    logs[4].path.unlink()
    changes = {change for _ in range(5) for change in dormant.changed(sweeps=True)}
    assert (changes, events.are_reliable) == ({(str(logs[3].path), True), (str(logs[4].path), False)}, False)


@pytest.fixture
def slow_sweeps(monkeypatch):
    for rate in ("SWEPT_BESIDE_EVENTS", "SWEPT_WITHOUT_EVENTS", "NEWEST_WITHOUT_EVENTS"):
        monkeypatch.setattr(dormant_module, rate, 1)


def swept(dormant, seconds):
    return [{log for log, _ in dormant.changed(sweeps=True)} for _ in range(seconds)]


def test_without_events_the_newest_log_is_checked_at_every_sweep_and_the_others_in_turn(store, slow_sweeps):
    logs, dormant = old_logs(store, FileEvents())
    oldest, *_, newest = sorted(logs, key=lambda log: log.path)
    swept(dormant, 3)
    oldest.marker()
    newest.marker()
    assert swept(dormant, 6) == [{str(newest.path)}, *[set()] * 4, {str(oldest.path)}]


@needs_events
def test_after_a_loss_every_log_is_checked_at_once_and_then_slowly(store, events, slow_sweeps):
    logs, dormant = old_logs(store, events)
    first, second, *_ = sorted(logs, key=lambda log: log.path)
    swept(dormant, 1)
    first.marker()
    events.note_miss()
    assert swept(dormant, 2) == [{str(first.path)}, set()]
    second.marker()
    assert swept(dormant, 8) == [*[set()] * 7, {str(second.path)}]


@pytest.fixture
def few_events(tmp_path, monkeypatch):
    """Of a user's sixteen watches."""
    (limit := tmp_path / "limit").write_text("16\n")
    monkeypatch.setattr(events_module, "_LIMIT", limit)
    with closing(FileEvents()) as events:
        events.open()
        yield events


@needs_events
def test_half_of_the_watch_limit_is_left_and_running_out_is_reported(store, few_events, caplog):
    heard, logs = set(), [begin(store) for _ in range(10)]
    for log in logs:
        few_events.watch(str(log.path), lambda path, name: heard.add(path) or True)
        log.marker()
    few_events.dispatch()
    assert (len(heard), few_events.are_reliable) == (8, False)
    assert caplog.text.count("watch limit") == 1


@needs_events
def test_the_oldest_logs_give_up_their_watches_and_are_swept_while_events_stay_trusted(store, few_events):
    logs, dormant = [begin(store) for _ in range(20)], DormantLogs(few_events)
    for log in logs:
        dormant.add(str(log.path), Stamp.of_log(log.path.stat()))
    live, heard = begin(store), set()
    few_events.watch(str(live.path), lambda path, name: heard.add(path) or True)
    for log in (*logs, live):
        log.marker()
    few_events.dispatch()
    changes = [(str(log.path), True) for log in logs]
    assert set(dormant.changed(sweeps=False)) == set(changes[-6:])
    assert set(dormant.changed(sweeps=True)) == set(changes[:-6])
    assert (heard, len(dormant), few_events.are_reliable) == ({str(live.path)}, 0, True)


@needs_events
def test_giving_up_more_watches_than_the_kernel_queues_events_is_no_loss(tmp_path, few_events):
    dormant, queued = DormantLogs(few_events), int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for number in range(min(queued, 20_000) + 100):
        (log := tmp_path / str(number)).touch()
        dormant.add(str(log), Stamp())
    few_events.dispatch()
    assert few_events.are_reliable


@needs_events
def test_a_missing_path_is_heard_when_it_appears_and_its_neighbours_are_not(tmp_path, events):
    heard, path = [], str(tmp_path / "awaited")
    events.watch(path, lambda *event: heard.append(event) or True)
    (tmp_path / "other").touch()
    assert not events.dispatch()
    (tmp_path / "awaited").mkdir()
    assert (events.dispatch(), heard) == (True, [(path, "")])
