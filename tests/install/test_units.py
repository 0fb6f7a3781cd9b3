import os
import plistlib
import subprocess
from pathlib import Path

import pytest

from muse_exporter.cli.main import COMMANDS
from tests.support.exporter import EXECUTABLE, cli
from tests.support.programs import program


def test_the_systemd_unit_runs_this_installation_with_its_flags_quoted():
    unit = cli("unit", "systemd", "--", "--logs", '/srv/my "logs" 100% $HOME').stdout.splitlines()

    assert f'ExecStart={EXECUTABLE} serve --logs "/srv/my \\"logs\\" 100%% $$HOME"' in unit
    assert f"Environment=XDG_DATA_HOME={os.environ['XDG_DATA_HOME']}" in unit
    assert f"WorkingDirectory={Path.home()}" in unit


def test_the_launchd_unit_keeps_the_folder_that_a_relative_path_counts_from(tmp_path):
    unit = plistlib.loads(cli("unit", "launchd", "--", "--logs", "a&b", cwd=tmp_path).stdout.encode())

    assert unit["ProgramArguments"] == [EXECUTABLE, "serve", "--logs", "a&b"]
    assert unit["WorkingDirectory"] == str(tmp_path.resolve())


@pytest.mark.parametrize("flags", [["--lisen", "x"], ["--stale-after", "soon"], ["--token", "x"], ["--host", "a\nb"]])
def test_flags_that_would_break_a_unit_are_refused(flags):
    result = cli("unit", "systemd", "--", *flags)

    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)


def test_bash_completes_a_command():
    script = """
        eval "$(muse-exporter completion bash)"
        COMP_WORDS=(muse-exporter doc) COMP_CWORD=1
        _muse_exporter_completion muse-exporter
        echo "${COMPREPLY[@]}"
    """
    environment = {**os.environ, "PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}

    result = subprocess.run([program("bash"), "-c", script], capture_output=True, text=True, env=environment)

    assert result.stdout == "doctor\n"


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_their_script(shell):
    assert f"_MUSE_EXPORTER_COMPLETE={shell}_complete" in cli("completion", shell).stdout


def test_help_describes_every_command_in_full():
    listed = dict(line.split(maxsplit=1) for line in cli("--help").stdout.partition("Commands:\n")[2].splitlines())

    assert list(listed) == list(COMMANDS)
    assert not [name for name, summary in listed.items() if summary.endswith("...")]
