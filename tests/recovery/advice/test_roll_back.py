"""The roll-back command, run by a shell: it takes the session's files, and no others."""

import os
import shlex
import subprocess

import pytest

from tests.recovery.scene import APP, HOUR, Scene, commands, put
from tests.support.exporter import cli

AWKWARD = [
    "two words",
    "line\nbreak",
    "-rf",
    "$(id)",
    "*",
    "[ab]",
    ":(top)x",
    "back\\slash",
    "ann@example.com",
    "it's!",
]


def persons(scene, names):
    for name in names:
        put(scene.root / name, "mine\n", scene.now - HOUR)


def generate(scene, names):
    scene.run("python generate.py", lambda: [scene.put(name, "made\n") for name in names])


def advised(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest", output="1 failed in 0.1s", exit_code=1)
    advice = scene.advice()
    assert advice.decision == "ROLL_BACK"
    return commands(advice)


def run(command):
    assert len(command) < 4096
    subprocess.run(["bash", "-c", command], check=True, stdout=subprocess.DEVNULL)


def changed(scene):
    _, *entries, _ = scene.git("status", "--branch", "-z", "-uall").split("\0")
    return {entry[3:] for entry in entries}


def test_awkward_names_match_only_themselves(scene):
    theirs = {"a", "b", "x", *(f"{name}.mine" for name in AWKWARD)}
    persons(scene, theirs)
    for name in AWKWARD:
        scene.write(name, "made\n")
    run(advised(scene)[1])
    assert changed(scene) == theirs


def test_what_a_person_adds_after_the_advice_stays(scene):
    generate(scene, ["out/a", "out/b"])
    _, stash = advised(scene)
    persons(scene, ["out/mine", "later.txt"])
    run(stash)
    assert changed(scene) == {"out/mine", "later.txt"}


@pytest.mark.parametrize("pattern", ["out/{0}/{1}.js", "lib/made-{0}-{1}.js", "made-{0}-{1}.js"])
def test_it_stays_short_when_both_have_many_files(scene, pattern):
    theirs = {"lib/mine.py", "mine.txt", *(f"node_modules/p{n // 50}/{n}.js" for n in range(500))}
    persons(scene, theirs)
    generate(scene, [pattern.format(n // 50, n) for n in range(1000)])
    run(advised(scene)[1])
    assert changed(scene) == theirs


def test_files_that_lie_mixed_are_listed_in_the_bundle(scene):
    theirs = {f"data/{n}.csv" for n in range(0, 1000, 2)}
    persons(scene, theirs)
    generate(scene, ["data/*", "data/ann@example.com", *(f"data/{n}.csv" for n in range(1, 1000, 2))])
    keep_evidence, stash = advised(scene)
    before = changed(scene)
    with pytest.raises(subprocess.CalledProcessError):
        run(stash)
    assert changed(scene) == before
    assert cli(*shlex.split(keep_evidence)[1:]).returncode == 0
    run(stash)
    assert changed(scene) == theirs


@pytest.mark.parametrize(
    "command", ["git rm notes.md", "git mv notes.md docs.md", "git add -N new.py", "git add new.py"]
)
def test_what_the_session_staged_goes_and_what_a_person_staged_stays(scene, command):
    persons(scene, ["mine.txt"])
    scene.git("add", "mine.txt")
    scene.write("new.py", "pass\n")
    scene.run(command, lambda: (scene.git(*command.split()[1:]), os.utime(scene.root, (scene.now, scene.now))))
    run(advised(scene)[1])
    assert scene.git("status", "--short") == "A  mine.txt"


def test_with_all_its_work_committed_nothing_is_stashed(scene):
    persons(scene, ["mine.txt"])
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("git commit -m Raise app.py", lambda: scene.git("commit", "-m", "Raise", "app.py"))
    scene.run("pytest", output="1 failed in 0.1s", exit_code=1)
    _, switch = commands(scene.advice())
    run(switch)
    assert ((scene.root / "app.py").read_text(), changed(scene)) == (APP, {"mine.txt"})


def test_a_workspace_in_a_subfolder_leaves_the_rest_of_the_repository(store, root):
    scene = Scene(store, root / "lib")
    scene.edit("util.py", "pass", "broken")
    scene.put("../notes.md", "another team's\n")
    scene.run("pytest", output="1 failed in 0.1s", exit_code=1)
    run(commands(scene.advice())[1])
    assert changed(scene) == {"notes.md"}


def test_a_persons_deletion_and_a_file_of_theirs_that_was_only_made_executable_stay(scene):
    (scene.root / "lib/util.py").unlink()
    persons(scene, ["notes.md"])
    scene.run("chmod +x notes.md", lambda: (scene.root / "notes.md").chmod(0o755))
    scene.write("lib/new.py", "pass\n")
    run(advised(scene)[1])
    assert changed(scene) == {"lib/util.py", "notes.md"}
