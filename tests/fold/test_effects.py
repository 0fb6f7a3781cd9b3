import pytest

from tests.support.exporter import cli
from tests.support.sessions import begin, look, overview

REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'origin'\n"


@pytest.mark.parametrize(
    ("end", "unconfirmed"),
    [
        (lambda call: call, 0),
        (lambda call: call.request_approval().deny(), 0),
        (lambda call: call.begin().exit(0), 0),
        (lambda call: call.begin().exit(1, REJECTED), 0),
        (lambda call: call.begin(), 1),
        (lambda call: call.begin().cancel(), 1),
        (lambda call: call.begin().exit(128, "fatal: the remote end hung up unexpectedly"), 1),
    ],
)
def test_an_effect_is_unconfirmed_once_it_began_until_the_log_proves_its_end(store, end, unconfirmed):
    end(begin(store).announce_command("git push origin main"))
    assert look(store).unconfirmed_effects == ("git push",) * unconfirmed


def test_the_same_effect_after_a_crash_is_a_repeat(store):
    log = begin(store)
    log.begin_command("git push origin main")
    log.advance(5)
    log.resume(crashed=True)
    log.start_run()
    log.command("git push origin other")
    assert look(store).repeated_effects == ()
    log.command("cd . && git push origin main 2>&1")
    assert look(store).repeated_effects == ("git push",)


def test_a_bare_push_repeats_one_that_named_the_same_branch(store):
    log = begin(store, branch="fix")
    log.begin_command("git push origin fix")
    log.advance(5)
    log.resume(crashed=True)
    log.start_run()
    log.command("git switch other")
    log.command("git push")
    assert look(store).repeated_effects == ()
    log.command("git switch fix")
    log.command("git push")
    assert look(store).repeated_effects == ("git push",)


def test_a_second_push_and_a_retry_after_a_refusal_are_no_repeats(store):
    log = begin(store)
    for output, exit_code in (("", 0), (REJECTED, 1), ("", 0)):
        log.command("git push", output, exit_code=exit_code, seconds=1)
    assert look(store).repeated_effects == ()


def test_a_blind_restart_in_a_new_session_is_a_repeat(store):
    begin(store, 30).begin_command("./migrate.sh")
    restarted = begin(store, 1)
    restarted.command("./migrate.sh")
    begin(store, 1, workspace="/home/dev/other").command("./migrate.sh")
    repeated = {report.session_id: report.repeated_effects for report in overview(store).reports}
    assert {name: effects for name, effects in repeated.items() if effects} == {restarted.session_id: ("migrate.sh",)}


@pytest.mark.parametrize("in_a_new_session", [False, True])
@pytest.mark.parametrize(("line", "repeated"), [("git push", ("git push",)), ("git commit -am more && git push", ())])
def test_once_answered_a_cut_off_push_is_not_repeated_by_a_new_commits(store, in_a_new_session, line, repeated):
    log = begin(store, 30)
    push = log.begin_command("git push")
    log.advance(5)
    log.resume(crashed=True)
    assert cli("ack", log.session_id, "--call", push.call_id, "--happened", "--logs", store).returncode == 0
    later = begin(store) if in_a_new_session else log
    later.start_run()
    later.command(line)
    reports = overview(store).reports
    assert [report.repeated_effects for report in reports if report.session_id == later.session_id] == [repeated]


def test_a_workspace_is_shared_only_by_sessions_that_are_writing_in_it(store):
    first, second, finished, reader = (begin(store) for _ in range(4))
    for log in (first, second, finished):
        log.call("write_file", path="a.py", content="x")
    finished.end_run()
    reader.call("read_file", path="a.py")
    shared = {report.session_id: report.shares_workspace_with for report in overview(store).reports}
    assert {name: others for name, others in shared.items() if others} == {
        first.session_id: (second.session_id,),
        second.session_id: (first.session_id,),
    }
