"""Real git repositories."""

import os
import subprocess

import pytest

from tests.support.programs import program


def git(folder, *arguments, **variables):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull} | variables
    command = [program("git"), "-C", folder, *settings, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment).stdout.strip()


@pytest.fixture
def workspace(tmp_path):
    """A repository with one commit."""
    root = tmp_path / "app"
    root.mkdir()
    (root / "app.py").write_text("old\n")
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root
