import re
import subprocess

from tests.support.exporter import cli
from tests.support.programs import ROOT, program

WORKFLOW = ROOT / "examples" / "github-actions.yml"


def test_the_workflow_passes_actionlint():
    result = subprocess.run([program("actionlint"), WORKFLOW], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_workflow_uses_only_flags_that_run_has():
    flags = set(re.findall(r"--[a-z-]+", WORKFLOW.read_text()))
    assert flags
    assert flags <= set(cli("run", "--help").stdout.split())
