"""A real forge keeps one current comment, through kills, a lost state file and a deletion."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.support.exporter import cli_json, unused_port, wait_for
from tests.support.programs import program
from tests.support.repositories import git
from tests.support.writer import SessionWriter

pytestmark = pytest.mark.peers

NOBODY = 65534
PASSWORD = "only-for-this-test"
REPOSITORY = "/repos/acme/app"
CONFIGURATION = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@pytest.fixture
def gitea():
    """A client of the API, signed in as `acme`. Gitea refuses to run as root, so root runs it as nobody."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), unused_port()
        (folder / "app.ini").write_text(CONFIGURATION.format(folder=folder, port=port))
        command = [shutil.copy(program("gitea"), folder), "--config", folder / "app.ini"]
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": name}}
        if os.geteuid() == 0:
            for path in (folder, folder / "app.ini"):
                os.chown(path, NOBODY, NOBODY)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        user = ["--username", "acme", "--password", PASSWORD, "--email", "acme@example.org"]
        for arguments in (["migrate"], ["admin", "user", "create", *user, "--must-change-password=false"]):
            done = subprocess.run([*command, *arguments], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
        api = f"http://127.0.0.1:{port}/api/v1"
        with (
            subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as process,
            httpx.Client(base_url=api, auth=("acme", PASSWORD), trust_env=False, timeout=60) as client,
        ):
            try:
                wait_for(lambda: client.get("/version").is_success, timeout=120)
                yield client
            finally:
                process.terminate()


def test_one_comment_stays_current(gitea, workspace, store, serve, monkeypatch):
    def post(path, **document):
        return gitea.post(path, json=document).raise_for_status().json()

    def the_comment_with(*parts):
        comments = gitea.get(f"{REPOSITORY}/issues/1/comments").json()
        assert len(comments) <= 1
        return next((each for each in comments if all(part in each["body"] for part in parts)), None)

    token = post("/users/acme/tokens", name="exporter", scopes=["write:issue", "read:repository", "read:user"])["sha1"]
    monkeypatch.setenv("GITHUB_API_URL", str(gitea.base_url))
    monkeypatch.setenv("GITHUB_TOKEN", token)
    origin = post("/user/repos", name="app")["clone_url"]
    git(workspace, "remote", "add", "origin", origin.replace("://", f"://acme:{PASSWORD}@"))
    git(workspace, "push", "origin", "main", no_proxy="127.0.0.1")
    git(workspace, "switch", "-c", "feat")
    log = SessionWriter(store, workspace=workspace, branch="feat", commit=git(workspace, "rev-parse", "HEAD"))
    log.start_run()
    (workspace / "app.py").write_text("new\n")
    git(workspace, "commit", "-am", "Change")
    log.command("git push origin feat", git(workspace, "push", "origin", "feat", no_proxy="127.0.0.1"))
    sha = git(workspace, "rev-parse", "HEAD")
    pull = {"head": "feat", "base": "main", "title": "Change"}
    wait_for(lambda: gitea.post(f"{REPOSITORY}/pulls", json=pull).is_success)
    log.todos(["Ask @acme; closes #1"], pending=["Review"])

    listed = ("--github-repo", "acme/app")
    flags = (*listed, "--github-comment", "--content", "redacted")
    assert cli_json("status", "--logs", store, *listed)["sessions"][0]["ci"]["state"] == "none"
    post(f"{REPOSITORY}/statuses/{sha}", state="pending", context="test")
    exporter = serve(*flags)
    first = wait_for(lambda: the_comment_with("RUNNING", "**CI:** pending", "1 completed, 1 remaining"))
    rendered = gitea.post("/markdown", json={"Text": first["body"], "Mode": "comment", "Context": "acme/app"}).text
    assert "Ask @acme; closes #1</code>" in rendered
    assert "<a " not in rendered

    exporter.stop()
    shutil.rmtree(exporter.state_dir)
    post(f"{REPOSITORY}/statuses/{sha}", state="failure", context="test")
    log.end_run()
    exporter.start()
    assert wait_for(lambda: the_comment_with("COMPLETED", "**CI:** failing"), timeout=120)["id"] == first["id"]

    exporter.stop()
    gitea.delete(f"{REPOSITORY}/issues/comments/{first['id']}").raise_for_status()
    log.start_run()
    exporter.start()
    assert wait_for(lambda: the_comment_with("RUNNING"))["id"] != first["id"]
    assert "Cannot" not in exporter.output.read_text()
