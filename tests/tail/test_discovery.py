import os
import time

import pytest

from muse_exporter.tail.catalog import Catalog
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


def test_only_a_log_that_is_missing_from_a_mounted_root_is_deleted(store, tmp_path):
    kept, deleted, elsewhere = str(begin(store).path), f"{store}/sessions/x/session.jsonl", "/other/session.jsonl"
    (empty := tmp_path / "mount point").mkdir()
    catalog = Catalog([store, empty])
    catalog.discover(time.time())
    assert catalog.deleted_among([kept, deleted, elsewhere, f"{empty}/sessions/y/session.jsonl"]) == {deleted}
