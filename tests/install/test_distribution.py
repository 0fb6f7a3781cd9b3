"""Installs the project as its users do, in a clean virtual environment. Needs a package index."""

import re
import subprocess
import sys

import httpx
import pytest

from muse_exporter import __version__
from muse_exporter.cli.stack_folder import stack_files
from tests.support.exporter import unused_port, wait_for
from tests.support.programs import ROOT, missing, program


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


def built_wheel(scripts, source, folder):
    run(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", folder, source, cwd=folder)
    return next(folder.glob("*.whl"))


def git_address():
    if not (ROOT / ".git").exists():
        missing("this is not a git checkout")
    program("git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installation_serves_the_demo_and_writes_a_stack_that_builds(way, scripts, tmp_path):
    package = built_wheel(scripts, ROOT, tmp_path) if way == "wheel" else git_address()
    run(scripts / "pip", "uninstall", "--yes", "muse-exporter", cwd=tmp_path)
    run(scripts / "pip", "install", "--no-compile", package, cwd=tmp_path)
    exporter = scripts / "muse-exporter"

    assert run(exporter, "--version", cwd=tmp_path) == f"muse-exporter {__version__}\n"
    assert run(exporter, "doctor", "--logs", tmp_path, cwd=tmp_path).startswith("ok")
    assert_serves_the_demo(exporter, tmp_path)

    stack = tmp_path / "stack"
    run(exporter, "stack", stack, cwd=tmp_path)
    assert (stack / "docker-compose.yml").is_file()
    if way == "wheel":  # git installs the last commit, which the working tree may have left behind
        assert not [name for name in stack_files() if not (stack / name).is_file()]
        assert built_wheel(scripts, stack, stack).name == package.name


def assert_serves_the_demo(exporter, folder):
    address = f"127.0.0.1:{unused_port()}"
    with (
        subprocess.Popen([exporter, "demo", "--listen", address], cwd=folder) as demo,
        httpx.Client(base_url=f"http://{address}", trust_env=False) as client,
    ):
        try:
            wait_for(lambda: client.get("/readyz").status_code == 200, timeout=120)
            front = client.get("/").text
            linked = set(re.findall(r'(?:href|src)="\./([^"]+)"', front))

            assert " / 127" in front
            assert len([path for path in linked if path.startswith("sessions/")]) == 8
            assert {path: client.get(path).status_code for path in linked} == dict.fromkeys(linked, 200)
        finally:
            demo.terminate()
