"""What a worker's log adds to its session."""

from tests.support.sessions import begin, look, outcomes


def test_its_background_tests_outlive_its_report_but_not_the_process(store):
    log = begin(store)
    worker = log.spawn_worker()
    worker.begin_command("pytest").background()
    worker.report()
    log.end_run()
    assert (look(store).state, look(store).phase) == ("RUNNING", "TESTING")
    log.end()
    assert (look(store).state, outcomes(look(store))) == ("INTERRUPTED", {"ok": 1, "unknown": 1})
    log.advance(5)
    log.resume()
    log.start_run()
    log.end_run()
    log.end()
    assert look(store).state == "COMPLETED"


def test_a_cancelled_workers_tests_do_not_hold_the_phase(store):
    log = begin(store)
    worker = log.spawn_worker()
    worker.begin_command("pytest")
    worker.control("result_ready", error_kind="cancelled")
    log.advance(1)
    log.call("edit_file", path="a.py")
    assert look(store).phase == "IMPLEMENTING"


def test_its_blocked_goal_is_listed_and_does_not_stop_the_parent(store):
    begin(store).spawn_worker().update_goal("blocked")
    report = look(store)
    assert (report.state, [blocker.kind for blocker in report.blockers]) == ("RUNNING", ["declared"])


def test_it_is_followed_though_the_record_of_its_spawn_is_lost(store):
    log = begin(store, 30)
    worker = log.spawn_worker()
    lines = log.path.read_text().splitlines(keepends=True)
    log.path.write_text("".join(line for line in lines if "spawn_accepted" not in line))
    worker.clock.go_live()
    worker.command("ls")
    assert (look(store).state, outcomes(look(store))) == ("RUNNING", {"ok": 2})
