"""`recover` as a person runs it."""

import json
import shlex
import subprocess
from contextlib import suppress

import msgspec
import pytest

from muse_exporter.views.quoting import quote
from tests.support.exporter import cli, cli_json


def recover(scene, *flags):
    return cli("recover", scene.log.session_id, "--logs", scene.store, *flags)


def test_the_json_is_the_advice(scene):
    scene.write("new.py", "pass\n")
    printed = cli_json("recover", scene.log.session_id[:8], "--logs", scene.store, "--assume-stopped")
    assert printed == json.loads(msgspec.json.encode(scene.advice()))


def test_the_decision_comes_first_then_why_then_what_to_do(scene):
    scene.log.begin_command("git push origin main")
    result = recover(scene, "--assume-stopped")
    lines = result.stdout.splitlines()
    assert (result.returncode, lines[0].split()[0], lines[-2]) == (0, "STOP", lines[0])
    assert lines.index("Why") < lines.index("What to do") < lines.index("Checklist")
    assert "Prompt" not in lines


def test_the_printed_commands_lead_from_stop_to_continue(scene, tmp_path):
    (tmp_path / "my config.toml").write_text('[commands.effects]\ndeploy = ["frobnicate"]\n')
    scene.run("frobnicate", exit_code=1)
    flags = ("--assume-stopped", "--state-dir", tmp_path / "my state", "--config", tmp_path / "my config.toml")
    printed = [line for line in recover(scene, *flags).stdout.splitlines() if line.strip().startswith("muse-exporter")]
    happened, _, again = (shlex.split(line)[1:] for line in printed)
    assert cli_json(*again)["decision"] == "STOP"
    assert cli(*happened).returncode == 0
    assert cli_json(*again)["decision"] == "CONTINUE"


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_text_from_the_log_and_the_workspace_stays_text(scene, flags):
    scene.run("echo '[bold]x[/nothing]' \x1b]0;title\x07 --password hunter2hunter2")
    scene.later().put("\x1b[2J\u202e\x9b.txt", "")
    with suppress(OSError):  # macOS allows no such name
        scene.put("caf\udce9", "")
    result = recover(scene, "--assume-stopped", *flags)
    assert "[bold]x[/nothing]" in result.stdout
    assert "hunter2" not in result.stdout
    assert result.stdout.replace("\n", "").isprintable()


def test_a_bundle_leaves_the_json_alone(scene, tmp_path):
    result = recover(scene, "--json", "--bundle", tmp_path / "incident")
    assert json.loads(result.stdout) == json.loads((tmp_path / "incident/verdict.json").read_text())
    assert "The evidence is in" in result.stderr


def test_an_unknown_session_is_a_usage_error(scene):
    result = cli("recover", "nobody", "--logs", scene.store)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("word", ["plain", "two words", "it's", "$(id) `id` *", "a\nb'\\n!", "\x1b[31m1", "é\u202e7"])
def test_a_quoted_word_reaches_the_program_unchanged(word):
    assert quote(word).isprintable()
    assert subprocess.run(["bash", "-c", f"printf %s {quote(word)}"], capture_output=True).stdout == word.encode()
