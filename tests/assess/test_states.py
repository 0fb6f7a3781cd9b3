import pytest

from muse_exporter.settings import Lane
from tests.support.sessions import begin, look, outcomes
from tests.support.writer import SessionWriter


@pytest.mark.parametrize(
    ("minutes", "state", "heartbeat"),
    [
        (9.5, "RUNNING", "CURRENT"),
        (10.5, "RUNNING", "HEARTBEAT_OVERDUE"),
        (20.5, "STALE_UNKNOWN", "STALE_UNKNOWN"),
        (500_000, "STALE_UNKNOWN", "STALE_UNKNOWN"),
    ],
)
def test_silence_after_a_failed_command_is_unknown_not_failed(store, minutes, state, heartbeat):
    log = begin(store, minutes)
    log.command("cargo build", "error[E0432]", exit_code=101)
    log.begin_command("cargo build")
    report = look(store)
    assert (report.state, report.heartbeat, outcomes(report)) == (state, heartbeat, {"error": 1, "open": 1})


def test_the_reason_names_the_silence_the_command_and_the_process(store):
    begin(store, 24.2).begin_command("uv run pytest -x")
    assert look(store).reason == (
        "No activity for 24m; `pytest` has been running for 24m and the process cannot be seen."
    )


def test_a_session_without_a_run_is_idle_whatever_its_bookkeeping(store):
    log = SessionWriter(store)
    log.run_event("hook_run_started", run_id=log.new_id())
    assert look(store).state == "IDLE"


@pytest.mark.parametrize("verdict", ["completed", "failed", "cancelled"])
def test_a_verdict_outlasts_silence_and_the_process(store, verdict):
    log = begin(store, 600)
    log.end_run(verdict)
    log.end()
    log.resume()
    report = look(store)
    assert (report.state, report.heartbeat, report.phase) == (verdict.upper(), None, None)


def test_an_unknown_verdict_is_an_interruption(store):
    begin(store).end_run("budget_exhausted")
    report = look(store)
    assert report.state == "INTERRUPTED"
    assert "`budget_exhausted`" in report.reason


@pytest.mark.parametrize(
    "lose",
    [
        lambda log: log.end(),
        lambda log: log.resume(),
        lambda log: log.resume(crashed=True),
        lambda log: log.fact("runtime.session.route_facts", "route_facts", pid=log.pid + 1),
        lambda log: log.end_run("cancelled", "resume_reconcile:orphaned_by_process_loss"),
    ],
    ids=["exit", "resume", "crash", "new pid", "orphaned"],
)
def test_losing_the_process_mid_run_interrupts_until_the_next_run(store, lose):
    log = begin(store, 30)
    log.begin_command("./migrate.sh")
    log.announce_command("rm -r build").request_approval()
    log.advance(25 * 60)
    lose(log)
    report = look(store)
    assert (report.state, outcomes(report), report.blockers) == ("INTERRUPTED", {"unknown": 2}, ())
    log.start_run()
    assert look(store).state == "RUNNING"


def test_a_run_that_goes_on_after_a_resume_is_running_again(store):
    log = begin(store)
    log.resume()
    log.model_call()
    assert look(store).state == "RUNNING"
    log.end_run()
    assert look(store).state == "COMPLETED"


def test_a_lost_terminal_does_not_keep_an_old_run_open(store):
    log = begin(store, 60)
    log.begin_command("sleep 5")
    log.start_run()
    log.end_run()
    report = look(store)
    assert (report.state, outcomes(report)) == ("COMPLETED", {"unknown": 1})


def test_work_implies_a_run_whose_start_is_missing(store):
    log = SessionWriter(store, header=False)
    log.run_id = log.new_id()
    log.command("ls")
    report = look(store)
    assert (report.state, report.trace_id) == ("RUNNING", log.run_id.replace("-", ""))


@pytest.mark.parametrize(
    ("command", "while_open", "after_exit"),
    [("pytest", "RUNNING", "INTERRUPTED"), ("git push", "RUNNING", "INTERRUPTED"), ("vite", "COMPLETED", "COMPLETED")],
)
def test_a_background_command_is_work_unless_it_serves(store, command, while_open, after_exit):
    log = begin(store)
    log.begin_command(command).background()
    log.end_run()
    assert look(store).state == while_open
    log.end()
    assert look(store).state == after_exit


def test_a_worker_is_work_until_it_reports(store):
    log = begin(store)
    worker = log.spawn_worker()
    log.end_run()
    worker.end_run()
    assert look(store).state == "RUNNING"
    worker.report()
    assert look(store).state == "COMPLETED"


def test_a_lost_process_cuts_off_its_workers_too(store):
    log = begin(store, 30)
    worker = log.spawn_worker()
    worker.begin_command("./deploy.sh")
    worker.spawn_worker().announce_command("git push").request_approval()
    log.advance(600)
    log.resume(crashed=True)
    report = look(store)
    assert (report.state, outcomes(report), report.blockers) == ("INTERRUPTED", {"ok": 2, "unknown": 2}, ())


def test_a_lane_has_its_own_thresholds(store):
    begin(store, 45, workspace="/srv/nightly/app")
    nightly = Lane("nightly", workspaces=("/srv/nightly",), overdue_after=3600, stale_after=7200)
    report = look(store, lanes=(Lane("other", models=("gpt-*",)), nightly))
    assert (report.lane, report.state, report.heartbeat) == ("nightly", "RUNNING", "CURRENT")
