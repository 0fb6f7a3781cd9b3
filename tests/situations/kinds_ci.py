"""CI on the commit that a session pushed."""

from muse_exporter.model.ci import Ci, CiState
from tests.situations.frame import situation

CI_FAILED = "MuseRunCiFailed"


def push(scene, *states, commit="a"):
    scene.work()
    scene.log.command("git push", seconds=3)
    scene.ci = Ci(CiState(scene.pick(*states)), commit * 40)


@situation(CI_FAILED)
def it_finished_and_ci_fails(scene):
    push(scene, "failing")
    scene.log.end_run(scene.pick("completed", "cancelled"))
    scene.wait(0, 600)


@situation()
def it_finished_and_ci_does_not_fail(scene):
    push(scene, "passing", "pending", "none", "unknown")
    scene.log.end_run()
    scene.wait(0, 600)


@situation()
def ci_fails_and_it_works_on_a_fix(scene):
    push(scene, "failing")
    scene.work(15)


@situation()
def a_person_has_seen_that_ci_fails(scene):
    push(scene, "failing")
    scene.log.end_run()
    scene.acknowledge()


@situation(CI_FAILED)
def ci_fails_after_a_person_has_seen_the_end(scene):
    push(scene, "pending")
    scene.log.end_run()
    scene.acknowledge()
    scene.ci = scene.ci._replace(state=CiState.FAILING)


@situation()
def it_polls_ci_that_is_pending(scene):
    push(scene, "pending")
    for _ in range(15):
        scene.log.command("sleep 120 && gh pr checks", "test\tpending\t0", exit_code=8, seconds=120)


@situation("MuseRunStalled")
def it_polls_ci_that_has_ended(scene):
    push(scene, "passing")
    for _ in range(15):
        scene.log.command("sleep 120 && gh pr checks", "test\tpass\t2m", seconds=120)


@situation("MuseRunStaleUnknown")
def it_waits_for_pending_ci_where_its_process_cannot_be_seen(scene):
    push(scene, "pending")
    scene.log.begin_command(scene.pick("gh run watch 12 --exit-status", "git fetch && gh pr checks --watch"))
    scene.hide_process()
    scene.wait(25, 50)
