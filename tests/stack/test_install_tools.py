"""scripts/install-tools.sh on a machine with no package manager."""

import shutil
import subprocess

import pytest

from tests.support.programs import ROOT

TOOLS = ["actionlint", "alertmanager", "amtool", "docker-compose", "ntfy", "prometheus", "promtool"]


@pytest.fixture
def path(tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("cat", "dirname", "ln", "mkdir", "mktemp", "rm"):
        (folder / name).symlink_to(shutil.which(name))
    return folder


@pytest.fixture
def install(tmp_path, path):
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(ROOT / "scripts" / "install-tools.sh", tmp_path / "scripts")

    def run(**variables):
        environment = {"PATH": str(path), "HOME": str(tmp_path), **variables}
        return subprocess.run([script], env=environment, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_it_names_what_is_missing_and_fails_only_in_ci(install, ci, status):
    result = install(CI=ci)
    assert result.returncode == status
    assert result.stderr.startswith("Could not install: prometheus promtool alertmanager amtool")


def test_it_adopts_programs_that_are_installed_and_can_run_again(install, path, tmp_path):
    for name in TOOLS:
        (path / name).touch(0o755)
    for _ in range(2):
        result = install(CI="true")
        assert (result.returncode, result.stderr) == (0, "")
    assert [link.readlink() for link in sorted(tmp_path.glob(".tools/*/*"))] == [path / name for name in TOOLS]
