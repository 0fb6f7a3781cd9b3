"""Which effects count as made twice across an interruption."""

from dataclasses import replace

import pytest

from muse_exporter.recovery.advice import advise
from tests.recovery.scene import HOUR, Scene
from tests.support.writer import SessionWriter

COMMENT = "gh pr comment 12 --body done"


def restart(scene):
    scene.later(60).log.resume(crashed=True)
    scene.log.start_run()


@pytest.mark.parametrize(
    ("first", "afterwards", "is_repeat"),
    [
        ("git push origin fix", ["git push"], True),
        ("git push origin fix", ["git checkout app.py", "git push -u origin HEAD"], True),
        ("git push", ["git push -u origin fix"], True),
        ("git push origin main", ["git push"], False),
        ("git push origin main", ["git switch main", "git push"], True),
        ("git push", ["git checkout -b other", "git push -u origin HEAD"], False),
        ("git push", ["git push fork HEAD"], False),
    ],
)
def test_a_reworded_push_is_known_by_the_branch_that_was_checked_out(store, root, first, afterwards, is_repeat):
    scene = Scene(store, root, branch="fix")
    scene.log.begin_command(first)
    restart(scene)
    for command in afterwards:
        scene.run(command)
    assert len(scene.advice().repeated_effects) == is_repeat


def test_the_push_of_a_new_commit_is_ordinary_once_the_first_is_answered_for(scene):
    first = scene.log.begin_command("git push")
    restart(scene)
    scene.commit("More")
    scene.run("git push")
    assert scene.advice().repeated_effects
    answered = replace(scene.timeline(), call_answers={first.call_id: True})
    assert advise(answered, scene.settings, assume_stopped=True).decision == "CONTINUE"


@pytest.mark.parametrize(
    ("command", "between", "decision"),
    [
        (COMMENT, lambda scene: None, "STOP"),
        (COMMENT, lambda scene: scene.write("app.py", "new"), "STOP"),
        (COMMENT, lambda scene: (scene.log.end_run(), scene.log.start_run()), "CONTINUE"),
        ("./deploy.sh", lambda scene: None, "STOP"),
        ("./deploy.sh", lambda scene: scene.write("app.py", "new"), "CONTINUE"),
        ("git push", lambda scene: None, "CONTINUE"),
    ],
)
def test_a_restart_that_makes_a_confirmed_effect_again(scene, command, between, decision):
    scene.run(command)
    restart(scene)
    between(scene)
    scene.run(command)
    assert scene.advice().decision == decision


def test_a_push_from_a_session_in_the_folder_above_is_another_repositorys(scene):
    above = SessionWriter(scene.store, at=scene.now - HOUR, workspace=scene.root.parent)
    above.start_run()
    above.begin_command("cd other && git push")
    scene.run("git push")
    assert scene.advice().decision == "CONTINUE"


@pytest.mark.parametrize(("happened", "repeats"), [(True, 1), (False, 0)])
def test_an_attempt_that_did_not_happen_is_no_attempt(scene, happened, repeats):
    first = scene.log.begin_command(COMMENT)
    restart(scene)
    scene.run(COMMENT)
    answered = replace(scene.timeline(), call_answers={first.call_id: happened})
    assert len(advise(answered, scene.settings, assume_stopped=True).repeated_effects) == repeats
