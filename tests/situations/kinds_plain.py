"""Ordinary work, and the ways in which a run ends or goes silent."""

from muse_exporter.durations import format_instant
from tests.situations.frame import situation

STALE, FAILED, INTERRUPTED = "MuseRunStaleUnknown", "MuseRunFailed", "MuseRunInterrupted"
BLOCKED, OVERDUE = "MuseRunBlocked", "MuseRunBlockedOverdue"


@situation()
def at_work(scene):
    scene.work(scene.pick(0, 15, 90))
    scene.wait(0, 5)


@situation()
def finished(scene):
    scene.work(scene.pick(0, 40))
    scene.log.say("I raised the limit in both modules.\n\n- `limit` is 2\n- the tests pass")
    scene.log.end_run()
    scene.wait(scene.pick(1, 30, 600))


@situation()
def finished_and_the_process_has_exited(scene):
    scene.work()
    scene.log.end_run()
    scene.pick(scene.log.end, lambda: None)()
    scene.kill()
    scene.wait(2, 600)


@situation()
def cancelled_by_the_person(scene):
    command = scene.log.begin_command("make all")
    scene.wait(1, 5)
    command.cancel()
    scene.log.end_run("cancelled")
    scene.wait(2, 600)


@situation()
def a_long_model_call(scene):
    scene.work()
    scene.log.begin_model_call()
    scene.wait(3, 19)


@situation()
def a_command_failed_and_the_agent_went_on(scene):
    scene.log.command(scene.pick("make", "git push", "npm ci"), "error: no such target", exit_code=2)
    scene.log.announce("read_file", path="missing.py").fail()
    scene.work(10)


@situation()
def a_reminder_agent_failed(scene):
    scene.log.spawn_reminder().end_run("failed", "API error 500")
    scene.work()
    scene.log.end_run()
    scene.wait(2, 90)


@situation()
def a_reminder_agent_never_ended(scene):
    scene.log.spawn_reminder().begin_model_call()
    scene.log.end_run()
    scene.wait(25, 600)


@situation()
def a_worker_failed_and_its_parent_went_on(scene):
    scene.log.spawn_worker().report("It broke.", "model_error")
    scene.work(10)


@situation()
def a_silent_parent_waits_for_a_busy_worker(scene):
    worker = scene.log.spawn_worker()
    scene.log.announce("subagent_wait").begin()
    scene.work(scene.pick(30, 80), worker)


@situation()
def a_failed_run_was_followed_by_a_good_one(scene):
    scene.log.end_run("failed", "API error 500")
    scene.wait(1, 60)
    scene.log.start_run("Try again.")
    scene.work()


@situation()
def resumed_after_a_crash_and_at_work_again(scene):
    scene.log.begin_command("make")
    scene.wait(5, 120)
    scene.log.resume(crashed=True)
    scene.wait(1)
    scene.log.start_run("Go on.")
    scene.work()


@situation()
def short_turns_for_longer_than_the_deadline(scene):
    for _ in range(4):
        scene.work()
        scene.log.end_run()
        scene.wait(250, 300)
        scene.log.start_run("And the next one.")
    scene.work()


@situation()
def one_back_off(scene):
    scene.log.begin_model_call().retry()
    scene.wait(0.1, 1)


@situation()
def throttled_for_a_while_and_then_served(scene):
    call = scene.log.begin_model_call()
    for _ in range(5):
        call.retry()
        scene.wait(1)
    call.complete()
    scene.work()


@situation("MuseRunProviderThrottled")
def throttled_again_and_again(scene):
    call = scene.log.begin_model_call()
    for _ in range(scene.pick(3, 8)):
        call.retry()
        scene.wait(1)


@situation("MuseRunPastDeadline")
def at_work_past_the_deadline(scene):
    scene.wait(720, 800)
    scene.work(10)


@situation(FAILED)
def the_run_failed(scene):
    scene.work()
    scene.log.end_run("failed", scene.pick("API error 500", "context length exceeded", None))
    scene.wait(0, 600)


@situation(FAILED)
def a_headless_run_failed_and_exited(scene):
    scene.log.end_run("failed", "API error 401")
    scene.log.end()
    scene.kill()
    scene.wait(0, 600)


@situation(INTERRUPTED)
def a_verdict_that_is_not_known(scene):
    scene.log.end_run(scene.pick("preempted", "evicted"))
    scene.wait(0, 60)


@situation(INTERRUPTED)
def the_process_exited_in_mid_run(scene):
    scene.log.begin_command("make")
    scene.wait(1, 5)
    scene.log.end()
    scene.kill()
    scene.wait(0, 60)


@situation(INTERRUPTED)
def a_crash_found_at_resume(scene):
    scene.log.begin_command("make")
    scene.wait(5, 120)
    scene.log.resume(crashed=True)
    scene.wait(0, 60)


@situation(STALE)
def killed_in_mid_run(scene):
    scene.work()
    scene.pick(scene.log.begin_model_call, lambda: scene.log.begin_command("cargo build"))()
    scene.kill()
    scene.wait(2, 60)


@situation(STALE)
def killed_in_the_middle_of_a_line(scene):
    scene.log.raw(b'{"schema_version":1,"id":"0b37')
    scene.kill()
    scene.wait(2, 60)


@situation(STALE)
def a_command_hangs(scene):
    scene.log.begin_command(scene.pick("pytest", "npm install", "ssh build-2 uptime"))
    scene.wait(scene.pick(22, 100, 200))


@situation(STALE)
def a_model_call_hangs(scene):
    scene.log.begin_model_call()
    scene.wait(22, 300)


@situation(STALE)
def silent_on_a_host_that_cannot_be_seen(scene):
    scene.work()
    scene.hide_process()
    scene.wait(22, 300)


@situation(STALE)
def a_person_types_at_a_hung_run(scene):
    scene.log.begin_model_call()
    scene.wait(22, 60)
    scene.log.user_types("Are you still there?")
    scene.wait(0, 2)


@situation(STALE)
def a_worker_hangs_after_its_parents_turn(scene):
    scene.log.spawn_worker().begin_model_call()
    scene.log.end_run()
    scene.wait(22, 300)


@situation(STALE)
def only_reminder_agents_move(scene):
    scene.log.begin_model_call()
    for _ in range(4):
        scene.wait(6, 9)
        scene.log.spawn_reminder().model_call()


@situation()
def the_judge_approved(scene):
    command = scene.log.announce_command("rm -r build")
    approval = command.request_approval(judge=True)
    scene.wait(0.5, 1.5)
    approval.approve()
    command.begin().exit()


@situation()
def the_judge_is_still_reviewing(scene):
    scene.log.announce_command("rm -r build").request_approval(judge=True)
    scene.wait(1.1, 1.5)


@situation()
def an_approval_was_denied_and_the_agent_went_on(scene):
    approval = scene.log.announce_command("git push --force").request_approval()
    scene.wait(1, 50)
    approval.deny()
    scene.work()


@situation()
def approved_after_hours(scene):
    scene.work()
    command = scene.log.announce_command("make release")
    approval = command.request_approval()
    scene.wait(130, 600)
    approval.approve()
    command.begin()
    scene.wait(2, 8)


@situation()
def answered_after_hours(scene):
    question = scene.log.ask("Which database?")
    scene.wait(130, 600)
    question.answer("Postgres")
    scene.log.begin_model_call()
    scene.wait(2, 3)


@situation(BLOCKED)
def an_approval_waits(scene):
    scene.log.announce_command("git push").request_approval()
    scene.wait(2, 28)


@situation(BLOCKED)
def the_judge_gave_up(scene):
    scene.log.announce_command("rm -r data").request_approval(judge=True).review(scene.pick("escalated", "timed_out"))
    scene.wait(2, 28)


@situation(BLOCKED)
def half_of_a_compound_command_is_approved(scene):
    scene.log.announce_command("make && make install").request_approval().resolve_stage()
    scene.wait(2, 28)


@situation(BLOCKED)
def a_running_command_waits_for_the_network(scene):
    scene.log.begin_command("npm ci").request_approval(host="example.com")
    scene.wait(2, 28)


@situation(BLOCKED)
def a_worker_waits_while_its_parent_works(scene):
    scene.log.spawn_worker().announce_command("npm publish").request_approval()
    scene.work(10)


@situation(BLOCKED, OVERDUE)
def a_question_waits_past_the_deadline(scene):
    scene.log.ask("Which database?")
    scene.wait(32, 600)


@situation(BLOCKED)
def the_goal_is_marked_blocked(scene):
    scene.log.create_goal("Ship the release.")
    scene.log.update_goal("blocked")
    scene.log.end_run()
    scene.wait(2, 28)


@situation(BLOCKED)
def a_progress_record_declares_a_blocker(scene):
    scene.wait(1)
    scene.declare(blockers=["The staging key has expired."])
    scene.log.end_run()
    scene.wait(2, 28)


@situation(STALE, BLOCKED, OVERDUE)
def killed_during_a_wait(scene):
    scene.log.announce_command("git push").request_approval()
    scene.kill()
    scene.wait(32, 600)


@situation()
def a_job_beats(scene):
    scene.job(phase="TESTING")
    scene.wait(0, 19)


@situation()
def a_job_completed(scene):
    scene.job(state="COMPLETED")
    scene.wait(30, 600)


@situation(STALE)
def a_job_went_silent(scene):
    scene.job(phase="TESTING")
    scene.wait(22, 600)


@situation(FAILED)
def a_job_failed(scene):
    scene.job(state="FAILED")
    scene.wait(0, 600)


@situation(BLOCKED)
def a_job_is_blocked(scene):
    scene.job(blockers=["The disk is full."])
    scene.wait(2, 28)


@situation("MuseRunNoMaterialChange")
def a_job_beats_for_hours_and_reports_no_change(scene):
    started_at = format_instant(scene.clock.now)
    scene.wait(65, 300)
    scene.job(startedAt=started_at)
    scene.wait(0, 5)


@situation("MuseRunNoMaterialChange")
def the_model_talks_for_an_hour_and_calls_nothing(scene):
    for _ in range(10):
        scene.wait(7, 9)
        scene.log.model_call()
