"""Work that goes on after the agent's turn, its end by a stop or a shutdown, and the wake-ups in between."""

from tests.situations.frame import situation
from tests.situations.kinds_plain import BLOCKED, FAILED, INTERRUPTED, OVERDUE, STALE
from tests.support.sessions import CHECK_IN

SCRIPTS = ("python3 fetch_all.py", "just install", "./scripts/reindex", "npm ci", "cargo run --release")
BANNERS = (" * Running on http://127.0.0.1:5000\nPress CTRL+C to quit\n", "Example app listening on port 3000\n")


def left_running(scene):
    """Ends the turn with a script, a monitor or a workflow still at work."""
    log = scene.log
    task = scene.pick(
        lambda: log.begin_command(scene.pick(*SCRIPTS)).background(),
        lambda: log.monitor("gh run watch 812 --exit-status"),
        log.launch_workflow,
    )()
    log.say("It is running. I will report when it ends.")
    log.end_run()
    return task


def woken(scene, times):
    for _ in range(times):
        scene.wait(30)
        scene.log.wake_up()
    scene.wait(2, 9)


@situation()
def background_work_ends_and_is_reported(scene):
    task = left_running(scene)
    scene.wait(1, 15)
    task.close("completed")
    scene.log.wake_up("It has finished.")
    scene.wait(2, 600)


@situation()
def a_monitor_keeps_printing(scene):
    monitor = scene.log.monitor("./scripts/reindex")
    scene.log.end_run()
    for table in ("users", "orders", "refunds", "invoices", "events"):
        scene.wait(5, 9)
        monitor.prints(f"indexed {table}")
        scene.log.wake_up()


@situation()
def a_workflows_agent_is_at_work(scene):
    workflow = scene.log.launch_workflow()
    scene.log.end_run()
    scene.log.spawn_workflow_agent(workflow).report()
    scene.work(40, scene.log.spawn_workflow_agent(workflow))


@situation()
def a_server_with_an_unknown_name_is_left_running(scene):
    server, banner = scene.log.begin_command("python3 main.py"), scene.pick(*BANNERS)
    scene.pick(
        lambda: server.background(banner),
        lambda: server.background().poll(banner),
        lambda: server.background().spool(banner),
    )()
    scene.log.end_run()
    scene.wait(30, 600)


@situation()
def a_persistent_monitor_is_shut_down(scene):
    scene.log.monitor("./watch_inbox", persistent=True)
    scene.log.end_run()
    scene.wait(30, 600)
    scene.log.shut_down()
    scene.kill()
    scene.wait(2, 60)


@situation()
def work_is_stopped_on_purpose_before_an_exit(scene):
    task = left_running(scene)
    scene.wait(1, 5)
    scene.log.stop_by_hand(task)
    scene.log.end()
    scene.kill()
    scene.wait(2, 60)


@situation()
def a_wake_up_has_just_begun_after_hours_of_rest(scene):
    scene.log.end_run()
    scene.wait(60, 900)
    scene.log.begin_wake_up()
    scene.log.begin_model_call()
    scene.wait(2, 5)


@situation()
def wake_ups_during_an_acknowledged_silence(scene):
    left_running(scene)
    scene.wait(25)
    scene.acknowledge()
    woken(scene, 2)


@situation()
def wake_ups_during_an_acknowledged_check_in(scene):
    scene.log.say(CHECK_IN)
    scene.log.end_run()
    scene.wait(5)
    scene.acknowledge()
    woken(scene, 3)


@situation()
def wake_ups_fail_after_an_acknowledged_failure(scene):
    scene.log.end_run("failed", "API error 500")
    scene.wait(5)
    scene.acknowledge()
    scene.wait(30)
    scene.log.begin_wake_up()
    scene.log.end_run("failed", "API error 500")
    scene.wait(2, 20)


@situation(STALE)
def background_work_hangs_behind_wake_ups(scene):
    left_running(scene)
    woken(scene, scene.pick(1, 2, 3))


@situation(STALE)
def killed_during_background_work(scene):
    left_running(scene)
    scene.kill()
    scene.wait(3, 15)


@situation(STALE)
def a_script_opens_a_port_on_its_way_and_hangs(scene):
    script = scene.log.begin_command("node scripts/prerender.js").background("Listening on http://localhost:4173\n")
    script.spool("Listening on http://localhost:4173\nRendered 12/340\n")
    scene.log.end_run()
    scene.wait(25, 60)


@situation(STALE)
def a_wake_up_hangs_in_the_model(scene):
    left_running(scene).close("completed")
    scene.log.begin_wake_up()
    scene.log.begin_model_call()
    scene.wait(25, 60)


@situation(INTERRUPTED)
def a_shutdown_cancels_background_work(scene):
    left_running(scene)
    scene.wait(1, 15)
    scene.log.shut_down()
    scene.kill()
    scene.wait(2, 60)


@situation(INTERRUPTED)
def a_wake_up_follows_a_crash_and_does_nothing(scene):
    left_running(scene)
    scene.wait(1, 60)
    scene.log.resume(crashed=True, pid=scene.log.pid)
    scene.log.wake_up("The command was lost.")
    scene.wait(2, 20)


@situation(FAILED)
def the_wake_up_that_brings_the_result_fails(scene):
    left_running(scene).close("completed")
    scene.log.begin_wake_up()
    scene.log.end_run("failed", "API error 500")
    scene.wait(2, 60)


@situation(BLOCKED, OVERDUE)
def wake_ups_follow_a_check_in(scene):
    scene.log.say(CHECK_IN)
    scene.log.end_run()
    woken(scene, scene.pick(2, 3))


@situation("MuseRunStalled")
def wake_ups_only_poll_a_hung_command(scene):
    command = scene.log.begin_command(scene.pick(*SCRIPTS)).background()
    scene.log.end_run()
    for _ in range(scene.pick(1, 2, 3)):
        scene.wait(30)
        scene.log.begin_wake_up()
        command.poll()
        scene.log.end_run()
    scene.wait(6, 9)
