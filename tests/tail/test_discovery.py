import os
import time

import pytest
import watchfiles

from muse_exporter.tail.catalog import Catalog
from muse_exporter.tail.dormant import DormantLogs
from tests.support.exporter import wait_for
from tests.support.sessions import begin


def paths(found):
    return [each.path for each in found]


@pytest.mark.parametrize("levels_up", range(7))
def test_a_log_is_found_from_any_folder_above_it(store, levels_up):
    log = begin(store)
    log.spawn_worker()
    for ignored in ("sessions/.trash/x", "plugins/x"):
        (store / ignored).mkdir(parents=True)
        (store / ignored / "session.jsonl").touch()
    root = [log.path, *log.path.parents][levels_up]
    assert paths(Catalog([root, root]).discover(time.time())) == [str(log.path)]


def test_a_store_and_a_log_that_appear_later_are_found_once(tmp_path):
    catalog, now = Catalog([tmp_path / "muse"]), time.time()
    assert (catalog.discover(now), catalog.missing_roots) == ([], [str(tmp_path / "muse")])
    folder = tmp_path / "muse/sessions/2026/09/16/one"
    folder.mkdir(parents=True)
    assert catalog.discover(time.time()) == []
    (folder / "session.jsonl").touch()
    assert paths(catalog.discover(now + 2)) == [str(folder / "session.jsonl")]
    assert catalog.discover(now + 4) == []


def test_a_new_month_is_found_at_the_next_pass_however_large_the_store(store):
    for day in range(1000):
        (store / f"sessions/2026/{day // 100:02}/{day % 100:02}").mkdir(parents=True)
    for folder in [store / "sessions/2026", *store.glob("sessions/2026/0[5-9]/*")]:
        os.utime(folder, (1, 1))
    catalog, now = Catalog([store]), time.time()
    assert catalog.discover(now) == []
    log = store / "sessions/2026/10/01/one/session.jsonl"
    log.parent.mkdir(parents=True)
    log.touch()
    assert paths(catalog.discover(now + 0.1)) == [str(log)]


@pytest.fixture
def old_logs(store):
    logs = [begin(store) for _ in range(9)]
    dormant = DormantLogs([str(store)], sweep_rate=2)
    for found in Catalog([store]).discover(time.time()):
        dormant.add(*found)
    yield logs, dormant
    dormant.close()


def test_a_file_event_wakes_an_old_log_without_a_sweep(old_logs):
    logs, dormant = old_logs
    assert list(dormant.changed(100)) == []

    def grow():
        logs[0].marker()
        return paths(dormant.changed(100))

    assert wait_for(grow) == [str(logs[0].path)]


def test_the_sweep_finds_what_lost_events_do_not(old_logs, monkeypatch):
    monkeypatch.setattr(watchfiles, "watch", lambda *paths, **options: iter(()))
    logs, dormant = old_logs
    logs[3].marker()
    logs[4].path.unlink()
    changes = [change for second in range(100, 105) for change in dormant.changed(second)]
    assert {getattr(change, "path", change) for change in changes} == {str(logs[3].path), str(logs[4].path)}


def test_exhausted_watches_are_reported_and_the_sweep_speeds_up(old_logs, monkeypatch, caplog):
    def exhausted(*paths, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    logs, dormant = old_logs
    list(dormant.changed(100))
    wait_for(lambda: "watch limit" in caplog.text)
    for log in logs:
        log.marker()
    assert len([*dormant.changed(101), *dormant.changed(102)]) == len(logs)
