import pytest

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
