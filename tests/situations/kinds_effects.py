"""Outside effects, and sessions that share a working tree."""

from tests.situations.frame import situation

UNCONFIRMED = "MuseRunUnconfirmedEffect"
EFFECTS = ("git push origin main", "npm publish", "terraform apply -auto-approve")


@situation()
def a_push_is_under_way(scene):
    scene.log.begin_command(scene.pick(*EFFECTS))
    scene.wait(0, 5)


@situation()
def two_pushes_that_both_ended(scene):
    for _ in range(2):
        scene.work()
        scene.log.command("git push", seconds=3)
    scene.log.end_run()


@situation()
def one_session_edits_while_another_reads(scene):
    scene.new_session().call("read_file", path="README.md")
    scene.work(3)


@situation()
def one_session_edits_after_another_has_finished(scene):
    other = scene.new_session()
    scene.work(log=other)
    other.end_run()
    scene.work(3)


@situation("MuseWorkspaceShared")
def two_sessions_edit_one_tree(scene):
    scene.work(log=scene.new_session())
    scene.work()
    scene.wait(2, 8)


@situation("MuseRunStaleUnknown", UNCONFIRMED)
def killed_during_a_push(scene):
    scene.log.begin_command(scene.pick(*EFFECTS))
    scene.kill()
    scene.wait(2, 60)


@situation("MuseRunFailed", UNCONFIRMED)
def a_push_timed_out_and_the_run_failed(scene):
    scene.log.begin_command(scene.pick(*EFFECTS)).time_out()
    scene.log.end_run("failed", "API error 500")


@situation("MuseRunRepeatedEffect")
def a_push_is_repeated_after_a_crash(scene):
    effect = scene.pick(*EFFECTS)
    scene.log.begin_command(effect)
    scene.wait(5, 60)
    scene.log.resume(crashed=True)
    scene.wait(1)
    scene.log.start_run("Go on.")
    scene.log.command(effect)


@situation("MuseRunRepeatedEffect")
def a_new_session_repeats_the_push_of_a_dead_one(scene):
    effect, dead = scene.pick(*EFFECTS), scene.new_session()
    dead.begin_command(effect)
    scene.kill(dead)
    scene.wait(2, 8)
    scene.log.command(effect)
