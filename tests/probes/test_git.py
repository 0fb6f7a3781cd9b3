import os
import shutil
import time
from itertools import count

import psutil
import pytest

from muse_exporter.model.evidence import GitEvidence
from muse_exporter.probes.git import GitError, GitWatcher, read_git, run_git
from muse_exporter.probes.processes.lock_holders import is_alive
from tests.support.exporter import wait_for
from tests.support.repositories import git

READS = [("status", "--porcelain"), ("diff",), ("diff", "HEAD"), ("log", "-p", "--format=%H %G?"), ("show",)]


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def replace_git(tmp_path, monkeypatch, body):
    script(tmp_path / "bin" / "git", body)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


def commit(workspace, **variables):
    git(workspace, "commit", "--allow-empty", "-m", "More", **variables)
    return git(workspace, "rev-parse", "HEAD")


def snapshot(workspace):
    files = (path for path in (workspace / ".git").rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def observe():
    watcher, clock = GitWatcher(), count(1000)
    yield lambda workspace: watcher.observe(workspace, next(clock))
    watcher.close()


def test_the_head_is_read_from_any_subfolder(workspace):
    sha = commit(workspace, GIT_COMMITTER_DATE="1700000000 +0000")
    (workspace / "src").mkdir()
    assert read_git(workspace / "src") == GitEvidence(str(workspace), "main", sha, 1_700_000_000)


def test_a_detached_head_has_no_branch(workspace):
    git(workspace, "checkout", "--detach")
    evidence = read_git(workspace)
    assert (evidence.branch, evidence.head_sha) == (None, git(workspace, "rev-parse", "HEAD"))


def test_a_repository_without_commits_has_only_a_branch(tmp_path):
    git(tmp_path, "init", "-b", "trunk")
    assert read_git(tmp_path) == GitEvidence(str(tmp_path), "trunk")


def test_a_commit_cannot_date_itself_into_the_future(workspace):
    commit(workspace, GIT_COMMITTER_DATE="4000000000 +0000")
    assert read_git(workspace).committed_at <= time.time()


@pytest.mark.parametrize("name", ["", "missing", "nul\0"])
def test_no_repository_is_no_evidence(tmp_path, name):
    assert read_git(tmp_path / name) is None


def test_variables_that_point_git_elsewhere_are_ignored(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert read_git(workspace).branch == "main"


def test_reading_changes_nothing_in_the_repository(workspace):
    os.utime(workspace / "app.py", (1000, 1000))  # git would like to note the new time in its index
    before = snapshot(workspace)
    outputs = [run_git(workspace, *arguments) for arguments in [*READS, ("diff", "--name-only")]]
    assert snapshot(workspace) == before
    assert outputs[0] == outputs[-1] == b""


def test_nothing_that_the_repository_names_is_run(workspace, tmp_path):
    helper = script(tmp_path / "helper", f"echo ran >> {tmp_path}/ran; cat")
    signed = git(workspace, "cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n")
    (tmp_path / "signed").write_text(signed + "\n")
    git(workspace, "update-ref", "HEAD", git(workspace, "hash-object", "-t", "commit", "-w", tmp_path / "signed"))
    for key in "core.fsmonitor core.pager gpg.program diff.external diff.x.command diff.x.textconv".split():  # noqa: SIM905
        git(workspace, "config", key, helper)
    for key, value in {"clean": helper, "smudge": helper, "required": "true"}.items():
        git(workspace, "config", f"filter.Odd.Name.{key}", value)
    git(workspace, "config", "log.showSignature", "true")
    (workspace / ".git/hooks").mkdir(exist_ok=True)
    shutil.copy(helper, workspace / ".git/hooks/post-index-change")
    (workspace / ".gitattributes").write_text("*.py filter=Odd.Name diff=x\n")

    for content in ("old\n", "new\n"):
        (workspace / "app.py").write_text(content)
        outputs = [run_git(workspace, *arguments) for arguments in READS]

    assert b" M app.py" in outputs[0]
    assert b"-old\n+new\n" in outputs[1]
    assert read_git(workspace).branch == "main"
    assert not (tmp_path / "ran").exists()
    git(workspace, "-c", "core.fsmonitor=", "status")
    assert (tmp_path / "ran").exists(), "plain git does run it"


def test_a_submodules_filters_are_not_run(workspace, tmp_path):
    git(tmp_path, "clone", workspace, "library")
    git(workspace, "submodule", "add", tmp_path / "library")
    git(workspace / "library", "config", "filter.y.clean", script(tmp_path / "helper", f"touch {tmp_path}/ran; cat"))
    (workspace / "library/.gitattributes").write_text("* filter=y\n")
    (workspace / "library/app.py").write_text("new\n")
    for arguments in READS:
        run_git(workspace, *arguments)
    assert not (tmp_path / "ran").exists()


def test_a_partial_clone_fetches_nothing(workspace, tmp_path):
    git(workspace, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", "--no-checkout", f"file://{workspace}", "partial")
    before = snapshot(tmp_path / "partial")
    with pytest.raises(GitError):
        run_git(tmp_path / "partial", "cat-file", "blob", "HEAD:app.py")
    assert snapshot(tmp_path / "partial") == before


def test_paths_can_be_literal(workspace):
    assert run_git(workspace, "ls-files", "*.py") == b"app.py\n"
    assert run_git(workspace, "ls-files", ":(literal)*.py") == b""


def test_errors_name_their_cause(workspace, tmp_path, monkeypatch):
    with pytest.raises(GitError, match="not known to be read-only"):
        run_git(workspace, "gc")
    with pytest.raises(GitError, match="more than the limit of 10 bytes"):
        run_git(workspace, "log", limit=10)
    with pytest.raises(GitError, match="git status failed: not a git repository"):
        run_git(tmp_path, "status")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="git is not installed"):
        run_git(workspace, "status")
    assert not GitWatcher().available


def test_a_git_that_hangs_is_killed_with_its_children(workspace, tmp_path, monkeypatch):
    replace_git(tmp_path, monkeypatch, f"sleep 600 & echo $! > {tmp_path}/pid; wait")
    with pytest.raises(GitError, match="took longer than 1 s"):
        run_git(workspace, "rev-parse", "HEAD", timeout=1)
    pid = int((tmp_path / "pid").read_text())
    assert wait_for(lambda: not any(process.pid == pid and is_alive(process) for process in psutil.process_iter()))


@pytest.mark.parametrize("kind", ["plain", "packed", "worktree"])
def test_the_watcher_notices_commits_and_checkouts(workspace, observe, kind):
    if kind == "packed":
        git(workspace, "pack-refs", "--all")
    if kind == "worktree":
        git(workspace, "worktree", "add", "../tree")
        workspace = workspace.with_name("tree")
    wait_for(lambda: observe(workspace))
    sha = commit(workspace)
    assert wait_for(lambda: observe(workspace).head_sha == sha)
    git(workspace, "checkout", "-b", "feat/x")
    assert wait_for(lambda: observe(workspace).branch == "feat/x")


def test_the_watcher_notices_a_new_repository(tmp_path, observe):
    assert observe(tmp_path) is None
    git(tmp_path, "init", "-b", "main")
    assert wait_for(lambda: observe(tmp_path)).branch == "main"


def test_the_watcher_runs_git_only_after_a_change(workspace, tmp_path, monkeypatch, observe):
    replace_git(tmp_path, monkeypatch, f'echo >> {tmp_path}/runs; exec {shutil.which("git")} "$@"')
    first = wait_for(lambda: observe(workspace))
    runs = (tmp_path / "runs").read_text()
    (workspace / "app.py").write_text("edited\n")
    assert all(observe(workspace) == first for _ in range(2000))
    assert (tmp_path / "runs").read_text() == runs
