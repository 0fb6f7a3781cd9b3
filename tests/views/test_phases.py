from muse_exporter.model.vocabulary import Phase
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.settings import Settings
from muse_exporter.views.timeline.phases import PhaseHistory
from muse_exporter.web.pages.phases import build_phase_chart
from tests.support.sessions import begin

HOURS = 3 * 3600


def seconds_by_phase(store, log):
    log.end_run()
    steps = load_timeline(Settings(logs=(store,)), log.session_id).steps
    history = PhaseHistory()
    history.read_on(steps, [])
    chart = build_phase_chart(history.changes, now=0)
    return {phase: round(track.seconds) for phase, track in chart.tracks.items()}


def test_waiting_for_a_person_is_no_phase(store):
    log = begin(store, minutes_ago=300)
    log.call("read_file", path="a.py", seconds=10)
    push = log.announce_command("git push")
    approval = push.request_approval()
    log.clock.advance(HOURS)
    approval.approve()
    push.begin()
    log.clock.advance(5)
    push.finish()
    question = log.ask("Merge it?")
    log.clock.advance(HOURS)
    question.answer("No")

    assert seconds_by_phase(store, log) == {Phase.READING: 10, Phase.INTEGRATING: 5}


def test_a_parent_that_works_on_keeps_its_phase_while_a_subagent_waits(store):
    log = begin(store, minutes_ago=300)
    worker = log.spawn_worker()
    approval = worker.announce_command("git push").request_approval()
    log.command("pytest", seconds=60)
    log.clock.advance(HOURS)
    approval.deny()
    worker.report()

    assert seconds_by_phase(store, log) == {Phase.TESTING: 60}
