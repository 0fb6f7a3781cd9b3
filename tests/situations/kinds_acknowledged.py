"""What an acknowledgement, a person's own exit or the first start covers, and what it does not."""

from muse_exporter.demo.writer.session import STOPPED
from muse_exporter.durations import MINUTE, format_instant
from tests.situations.frame import situation
from tests.support.sessions import CHECK_IN

STALE, FAILED, INTERRUPTED = "MuseRunStaleUnknown", "MuseRunFailed", "MuseRunInterrupted"
BLOCKED = "MuseRunBlocked"


def acknowledged_wait(scene, log=None, **request):
    command = (log or scene.log).announce_command("make clean")
    approval = command.request_approval()
    scene.wait(2, 5)
    scene.acknowledge(**request)
    return command, approval


def acknowledged_silence(scene):
    command = scene.log.begin_command("make")
    scene.wait(22, 40)
    scene.acknowledge()
    return command


@situation()
def an_acknowledged_wait_passes_every_deadline(scene):
    acknowledged_wait(scene)
    scene.wait(scene.pick(40, 800))


@situation()
def a_parent_works_on_beside_an_acknowledged_wait(scene):
    acknowledged_wait(scene, scene.log.spawn_worker())
    scene.work(40)


@situation()
def an_acknowledged_silence_goes_on(scene):
    acknowledged_silence(scene)
    scene.wait(scene.pick(5, 150, 800))


@situation()
def an_acknowledged_death(scene):
    scene.log.begin_command("git push")
    scene.kill()
    scene.wait(2, 5)
    scene.acknowledge()
    scene.wait(scene.pick(30, 800))


@situation()
def an_acknowledged_failure_is_opened_and_closed_again(scene):
    scene.log.end_run("failed", "API error 500")
    scene.acknowledge()
    scene.log.end()
    scene.wait(5, 60)
    scene.log.resume()


@situation()
def a_run_may_go_on_past_its_deadline(scene):
    scene.wait(730)
    scene.work()
    scene.acknowledge()
    scene.work(20)
    scene.wait(scene.pick(1, 15))


@situation()
def an_acknowledged_job_stays_silent(scene):
    scene.job(phase="TESTING")
    scene.wait(22, 60)
    scene.acknowledge()
    scene.wait(5, 600)


@situation(BLOCKED)
def an_acknowledgement_runs_out(scene):
    acknowledged_wait(scene, lasts=10 * MINUTE)
    scene.wait(11, 20)


@situation(STALE)
def a_death_after_an_acknowledged_wait(scene):
    acknowledged_wait(scene)
    scene.kill()
    scene.wait(scene.pick(2, 60))


@situation(STALE)
def a_death_after_an_acknowledged_silence(scene):
    acknowledged_silence(scene)
    scene.kill()
    scene.wait(2, 60)


@situation(STALE)
def a_second_silence_after_an_acknowledged_one(scene):
    command = acknowledged_silence(scene)
    scene.pick(command.exit, lambda: command.spool("Linking\n"))()
    scene.wait(22, 60)


@situation(STALE)
def a_silence_after_a_healthy_run_was_acknowledged(scene):
    scene.log.begin_command("make")
    scene.wait(1, 15)
    scene.acknowledge()
    scene.wait(22, 60)


@situation(INTERRUPTED)
def a_crash_found_at_resume_after_an_acknowledged_silence(scene):
    acknowledged_silence(scene)
    scene.wait(1, 60)
    scene.log.resume(crashed=True)


@situation(BLOCKED)
def a_second_blocker_beside_an_acknowledged_one(scene):
    acknowledged_wait(scene, scene.log.spawn_worker())
    scene.work(scene.pick(0, 35))
    scene.log.spawn_worker().announce_command("make clean").request_approval()
    scene.wait(2, 8)


@situation(BLOCKED)
def the_same_approval_is_asked_for_again(scene):
    command, approval = acknowledged_wait(scene)
    approval.approve()
    command.begin().exit()
    scene.log.announce_command("make clean").request_approval()
    scene.wait(2, 28)


@situation(FAILED)
def a_failure_beside_an_acknowledged_wait(scene):
    acknowledged_wait(scene, scene.log.spawn_worker())
    scene.log.end_run("failed", "API error 500")


@situation(FAILED)
def a_second_failure_after_an_acknowledged_one(scene):
    scene.log.end_run("failed", "API error 500")
    scene.acknowledge()
    scene.log.start_run("Try again.")
    scene.log.end_run("failed", "API error 500")


@situation(FAILED)
def an_acknowledged_job_fails_again(scene):
    scene.job(state="FAILED")
    scene.acknowledge()
    scene.wait(60, 600)
    scene.job(state="FAILED")


@situation()
def over_before_the_first_start(scene):
    scene.log.begin_command("git push")
    scene.pick(lambda: scene.log.end_run("failed"), scene.log.end, lambda: None)()
    scene.kill()
    scene.wait(1, 60)
    scene.first_start()
    scene.wait(1, 800)


@situation(BLOCKED)
def a_live_wait_from_before_the_first_start(scene):
    scene.log.ask("Which database?")
    scene.wait(21, 25)
    scene.first_start()
    scene.wait(1)


@situation(STALE)
def silent_only_after_the_first_start(scene):
    scene.hide_process()
    scene.wait(1, 15)
    scene.first_start()
    scene.wait(22, 60)


@situation()
def the_person_quit_during_a_command(scene):
    scene.log.begin_command("make")
    scene.wait(1, 15)
    scene.log.quit()
    scene.kill()
    scene.wait(2, 800)


@situation()
def the_person_quit_instead_of_answering(scene):
    scene.log.say(CHECK_IN)
    scene.log.end_run()
    scene.wait(1, 15)
    scene.log.quit()
    scene.kill()
    scene.wait(2, 800)


@situation("MuseRunUnconfirmedEffect")
def the_person_quit_during_a_push(scene):
    scene.log.begin_command("git push")
    scene.wait(0.1, 1)
    scene.log.quit()
    scene.kill()
    scene.wait(2, 60)


@situation(STALE)
def a_death_in_the_run_after_the_person_quit(scene):
    scene.log.quit()
    scene.wait(5, 60)
    scene.log.resume()
    scene.log.start_run("Go on.")
    scene.kill()
    scene.wait(2, 60)


@situation(FAILED)
def the_person_quit_after_a_failure(scene):
    scene.log.end_run("failed", "API error 500")
    scene.log.quit()
    scene.kill()


@situation()
def an_acknowledged_silence_outlasts_wake_ups(scene):
    scene.log.begin_command("make").background()
    scene.log.end_run()
    scene.wait(22, 28)
    scene.acknowledge()
    for _ in range(scene.pick(1, 5)):
        scene.wait(30)
        scene.log.wake_up()
    scene.wait(0, 25)


def retry_in_vain(scene, times):
    for _ in range(times):
        scene.wait(4, 5)
        scene.log.command("curl -sf localhost:8080/health", "connection refused", exit_code=7)


@situation()
def an_acknowledged_stall_goes_on(scene):
    retry_in_vain(scene, 8)
    scene.acknowledge()
    retry_in_vain(scene, scene.pick(1, 12))


@situation("MuseRunStalled")
def a_second_stall_after_an_acknowledged_one(scene):
    retry_in_vain(scene, 8)
    scene.acknowledge()
    scene.work()
    retry_in_vain(scene, 8)


@situation()
def a_parent_polls_a_worker_whose_wait_is_acknowledged(scene):
    acknowledged_wait(scene, scene.log.spawn_worker())
    for _ in range(10):
        scene.wait(7, 9)
        scene.log.call("subagent_wait", result="timed out")


@situation()
def the_process_exits_after_an_acknowledged_check_in(scene):
    scene.log.say(CHECK_IN)
    scene.log.end_run()
    scene.wait(2, 5)
    scene.acknowledge()
    scene.log.end()
    scene.kill()
    scene.wait(30, 800)


@situation()
def a_job_beats_on_with_an_acknowledged_blocker(scene):
    blocked = {"blockers": ["The disk is full."], "blockedSince": format_instant(scene.clock.now)}
    scene.job(**blocked)
    scene.acknowledge()
    scene.wait(5, 60)
    scene.job(**blocked)


@situation(FAILED)
def a_wake_up_fails_after_a_completed_run_was_acknowledged(scene):
    scene.log.end_run()
    scene.acknowledge()
    scene.log.begin_wake_up()
    scene.log.end_run("failed", "API error 500")


@situation(INTERRUPTED)
def a_crash_from_before_the_first_start_is_found_at_resume(scene):
    scene.log.begin_command("make")
    scene.wait(30, 60)
    scene.kill()
    scene.first_start()
    scene.wait(1, 60)
    scene.revive()
    scene.log.resume(crashed=True)


@situation(INTERRUPTED)
def stopped_work_turns_out_to_be_a_shutdown_after_it_was_acknowledged(scene):
    command = scene.log.begin_command("make").background()
    scene.log.end_run()
    command.close("cancelled", reason=STOPPED)
    scene.acknowledge()
    scene.kill()


@situation()
def an_acknowledged_stall_turns_into_another_kind(scene):
    command = scene.log.begin_command("./import.sh").background()
    scene.wait(5)
    scene.work()
    for _ in range(8):
        scene.wait(4, 5)
        command.poll()
    scene.acknowledge()
    scene.wait(90)
    scene.declare(state="RUNNING")


@situation()
def an_acknowledged_blocker_is_written_again_by_hand(scene):
    write = scene.pick(scene.declare, scene.job)
    write(state="BLOCKED", blockers=["The staging key has expired."])
    scene.wait(2, 5)
    scene.acknowledge()
    scene.wait(2, 5)
    write(state="BLOCKED", blockers=["The staging key has expired."])
    scene.wait(2, 50)


@situation("MuseRunBlocked")
def an_acknowledged_blocker_returns_in_the_next_turn(scene):
    scene.declare(state="BLOCKED", blockers=["The staging key has expired."])
    scene.wait(2, 5)
    scene.acknowledge()
    scene.log.end_run()
    scene.log.start_run("Try the new key.")
    scene.work()
    scene.declare(state="BLOCKED", blockers=["The staging key has expired."])
    scene.wait(2, 5)
