"""`recover` as a person runs it."""

import json
import shlex
import subprocess
from contextlib import suppress

import msgspec
import pytest

from muse_exporter.recovery.advice import advise
from muse_exporter.settings.model import Settings
from muse_exporter.views.quoting import quote
from tests.recovery.scene import commands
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


def test_a_long_command_is_whole_and_keeps_its_lines(scene):
    line = f"git commit -m '{'Move the `totals`. ' * 150}'\n# then\ngit push origin release-24"
    scene.log.begin_command(line)
    advice = scene.advice()
    assert advice.calls[-1].summary == line
    assert all(f"`` {line} ``" in text for text in (advice.reasons[0], advice.next_steps[0].text, advice.resume_prompt))
    printed = [each.strip() for each in recover(scene, "--assume-stopped").stdout.splitlines()]
    assert printed[printed.index("# then") + 1].startswith("git push origin release-24")


def test_an_endless_command_is_cut_in_the_middle_and_says_so(scene):
    scene.log.begin_command(f"git commit -m '{'Move the totals. ' * 1500}'\ngit push origin release-24")
    summary = scene.advice().calls[-1].summary
    assert len(summary) <= 16_000
    assert "cut from the middle" in summary
    assert summary.endswith("\ngit push origin release-24")


def test_a_call_that_is_no_command_is_summed_up_in_one_line(scene):
    scene.write("new.py", "pass\n")
    assert scene.advice().calls[-1].summary == "write_file new.py"


def test_printed_commands_name_the_folders_that_only_the_environment_gave(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    settings = Settings(logs=(scene.store, tmp_path / "not there yet"))
    scene.log.begin_command("git push")
    advice = advise(scene.timeline(), settings, assume_stopped=True)
    options = ["--logs", str(scene.store), "--state-dir", str(tmp_path / "state/muse-exporter")]
    assert [shlex.split(command)[-4:] for command in commands(advice)] == [options] * 3
