"""The commands that the advice prints work, however much their paths and ids look like secrets."""

import os
import shlex
import subprocess
import sys

import msgspec
import pytest

from tests.recovery.scene import APP, HOUR, Scene, commands, git, make_repository, put
from tests.support.exporter import cli, cli_json

ADDRESS = "ann@corp.example.com"
RANDOM_ID = "Zq8xK3vB7nT1mW5yR9cL2hF6jD4sG0aPuE7iO3bN"


@pytest.fixture
def root(tmp_path):
    return make_repository(tmp_path / "home" / ADDRESS)


def run_git_commands(advice):
    printed = [command for command in commands(advice) if "&& git" in command]
    assert printed
    for command in printed:
        subprocess.run(["bash", "-c", command], check=True, capture_output=True)


@pytest.mark.parametrize(
    "name",
    [
        f"{ADDRESS}.txt",
        pytest.param("caf\udce9.txt", marks=pytest.mark.skipif(sys.platform == "darwin", reason="no such name there")),
    ],
)
def test_a_roll_back_spares_a_persons_file_whatever_its_name(scene, name):
    put(scene.root / name, "mine\n", scene.now - HOUR)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest", output="1 failed in 0.1s", exit_code=1)
    run_git_commands(scene.advice())
    assert (scene.root / "app.py").read_text() == APP
    assert name in os.listdir(scene.root)


def test_a_rebuild_makes_its_checkout_beside_the_real_workspace(scene):
    scene.later().put("stray.py", "")
    run_git_commands(scene.advice())
    (fresh,) = scene.root.parent.glob(f"{ADDRESS}-rebuild-*")
    assert git(fresh, "rev-parse", "HEAD") == scene.base


def test_only_the_commands_hold_the_address(scene):
    scene.write(f"{ADDRESS}.py", f"<<<<<<< ours\n{ADDRESS}\n>>>>>>> theirs\n")
    scene.commit(f"Write to {ADDRESS}")
    scene.log.begin_command(f"cat {ADDRESS}.py")
    advice = scene.advice()
    assert commands(advice) == [f"cd {shlex.quote(str(scene.root))} && muse resume {scene.log.session_id}"]
    assert len(advice.workspace.conflicts) == 1
    assert ADDRESS.encode() not in msgspec.json.encode(msgspec.structs.replace(advice, next_steps=()))


def test_the_ack_command_names_a_session_whose_id_looks_random(store, root, tmp_path):
    scene = Scene(store, root, session_id=RANDOM_ID)
    scene.log.begin_command("git push")
    flags = ("--logs", store, "--state-dir", tmp_path / ADDRESS, "--assume-stopped")
    advice = cli_json("recover", RANDOM_ID, *flags)
    assert (advice["session_id"], advice["decision"]) == (RANDOM_ID, "STOP")
    happened, _, again = (shlex.split(line)[1:] for step in advice["next_steps"] for line in step["commands"])
    assert cli(*happened).returncode == 0
    assert cli_json(*again)["decision"] == "CONTINUE"
