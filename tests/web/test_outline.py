"""A page that is updated as its log grows shows what a first view would."""

import time

import pytest

from muse_exporter.model.vocabulary import Phase
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.sessions.timeline import TimelineLogs
from muse_exporter.settings import CommandPatterns, Settings
from muse_exporter.storage.read_batch import ALL_IS_NEW
from muse_exporter.storage.records import Answers
from muse_exporter.views.timeline import phases
from muse_exporter.web.pages.outline import Outline
from muse_exporter.web.pages.waterfall import Show
from tests.support.stories import random_session
from tests.support.writer import SessionWriter

NOW = time.time()


@pytest.mark.parametrize("seed", range(6))
def test_updates_come_to_the_same_as_a_first_view(store, seed, monkeypatch):
    monkeypatch.setattr(phases, "_RECENT_MOMENTS", 4)
    log = random_session(store, seed, steps=40, with_workers=True)
    report = load_timeline(Settings(logs=(store,)), log.session_id).report
    logs, updated = TimelineLogs(str(log.path), Rules.of(CommandPatterns(), ALL_IS_NEW, {})), Outline()

    while not logs.is_caught_up:
        logs.poll(NOW, 3000)
        timeline = logs.timeline(report, Answers())
        for run in timeline.runs:
            for show in (Show.ALL, Show.PROBLEMS):
                asked = timeline, run.run_id, show, None, NOW
                assert updated.charts(*asked) == Outline().charts(*asked)


def test_a_long_history_keeps_each_phases_time_in_fewer_changes(store):
    log = SessionWriter(store, at=NOW - 86_400)
    with log.buffered():
        log.start_run()
        for _ in range(1200):
            log.call("read_file", path="a.py", seconds=1)
            log.call("edit_file", path="a.py", seconds=3)
        log.end_run()
    timeline, history = load_timeline(Settings(logs=(store,)), log.session_id), phases.PhaseHistory()

    history.read_on(timeline.steps, [])
    tracks = Outline().charts(timeline, None, Show.ALL, None, NOW).phases.tracks

    assert len(history.changes) < 1500
    assert tracks[Phase.READING].seconds == pytest.approx(1200, rel=0.05)
    assert sum(track.seconds for track in tracks.values()) == pytest.approx(4800, rel=0.05)
