"""A cut-off push against the reflog of a real remote-tracking branch."""

import pytest

from tests.recovery.scene import Scene, check, evidence, git


@pytest.fixture
def scene(store, root, tmp_path):
    for remote in ("origin", "fork"):
        git(tmp_path, "init", "--bare", "-b", "main", f"{remote}.git")
        git(root, "remote", "add", remote, tmp_path / f"{remote}.git")
    scene = Scene(store, root, branch="main")
    scene.commit("Ours")
    return scene


def cut_off(scene, command, really="origin main"):
    call = scene.log.begin_command(command)
    scene.later(2).git("push", *really.split())
    return call


@pytest.mark.parametrize(
    ("command", "really"),
    [
        ("git push", "origin main"),
        ("git push -u origin HEAD 2>&1 | tail -3", "origin main"),
        ("cd lib && git push fork main:fix/limit", "fork main:fix/limit"),
    ],
)
def test_a_push_that_git_saw_arrive_is_confirmed(scene, command, really):
    push = cut_off(scene, command, really)
    advice = scene.advice()
    assert (advice.decision, evidence(advice, push).evidence) == ("CONTINUE", "effect_confirmed")
    assert f"reflog shows {scene.git('rev-parse', 'HEAD')[:12]} pushed to" in check(advice, "effects_known").detail
    assert f"Do not repeat:\n- `{command}` took effect" in advice.resume_prompt
    assert "never confirmed" not in advice.interruption.summary


def test_a_later_fetch_does_not_hide_it(scene):
    cut_off(scene, "git push")
    theirs = scene.later().git("commit-tree", "-p", "HEAD", "-m", "Theirs", "HEAD^{tree}")
    scene.git("push", "../origin.git", f"{theirs}:main")
    scene.git("fetch", "origin")
    assert scene.advice().decision == "CONTINUE"


def test_a_fetch_is_no_evidence(scene):
    cut_off(scene, "git push", "../origin.git main")
    scene.git("fetch", "origin")
    assert scene.advice().decision == "STOP"


@pytest.mark.parametrize(
    ("command", "really"),
    [
        ("git push origin main", "origin main:other"),
        ("git push origin main", "fork main"),
        ("git push origin main", "origin main~:refs/heads/main"),
        ("git push origin main v2", "origin main"),
        ("git push --follow-tags origin main", "origin main"),
        ("git push && gh pr create --fill", "origin main"),
        ("git push && ./bin/frobnicate", "origin main"),
        ("git -C ../other push origin main", "origin main"),
        ("cd $OTHER && git push origin main", "origin main"),
    ],
)
def test_an_entry_that_is_not_the_whole_of_this_effect_is_none(scene, command, really):
    cut_off(scene, command, really)
    assert scene.advice().decision == "STOP"


def test_nor_is_a_push_from_before_or_long_after(scene):
    scene.git("push", "origin", "main")
    scene.later(5).commit("More")
    scene.log.begin_command("git push")
    assert scene.advice().decision == "STOP"
    scene.later().git("push", "origin", "main")
    assert scene.advice().decision == "STOP"


def test_the_entry_of_a_second_attempt_does_not_confirm_the_first(scene):
    first = scene.log.begin_command("git push")
    scene.later(20).log.resume(crashed=True)
    scene.log.start_run()
    scene.run("git push", lambda: scene.git("push", "origin", "main"))
    assert evidence(scene.advice(), first).evidence == "effect_unknown"
