"""The commands that an agent or a prompt runs again and again load only what they need."""

import subprocess
import sys

import pytest

from tests.cli.test_ask import ASK
from tests.support.sessions import begin

LIST_MODULES = """
import sys
from muse_exporter.cli.main import main
try:
    main()
finally:
    print(*sys.modules)
"""
FOR_OUTPUTS = {
    "apprise",
    "fastapi",
    "google.protobuf",
    "jinja2",
    "opentelemetry",
    "prometheus_client",
    "rich",
    "urllib3",
}
FOR_READING = {"muse_exporter.fold", "muse_exporter.settings", "psutil", "sqlite3", "tree_sitter"}


@pytest.mark.parametrize(
    ("arguments", "code", "unneeded"),
    [
        (["beat"], 0, {*FOR_OUTPUTS, *FOR_READING, "msgspec"}),
        ([*ASK, "--timeout", "0.01s"], 3, FOR_OUTPUTS | FOR_READING),
        (["status", "--line"], 0, FOR_OUTPUTS),
    ],
    ids=["beat", "ask", "status"],
)
def test_no_heavy_module_is_loaded(store, tmp_path, monkeypatch, arguments, code, unneeded):
    session = begin(store, workspace=tmp_path)
    monkeypatch.setenv("MUSE_SESSION_ID", session.session_id)
    (tmp_path / ".muse-progress").mkdir()
    (tmp_path / ".muse-progress" / f"{session.session_id}.json").write_text("{}")
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == code, result.stderr
    assert unneeded.intersection(result.stdout.split()) == set()
