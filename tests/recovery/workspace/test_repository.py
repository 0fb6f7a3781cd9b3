"""The log against git, and the workspaces that cannot be compared."""

import os
import shutil
from functools import partial

import pytest

from muse_exporter.recovery.workspace import comparison
from muse_exporter.recovery.workspace.repository import Repository
from tests.recovery.scene import Scene, check, git, make_repository
from tests.support.writer import SessionWriter


@pytest.fixture(params=["reflog", "no reflog"])
def any_scene(request, scene):
    if request.param == "no reflog":
        scene.git("config", "core.logAllRefUpdates", "false")
        shutil.rmtree(scene.root / ".git/logs")
    return scene


def test_the_sessions_own_commits_do_not_move_its_base(any_scene):
    any_scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    any_scene.commit("Raise the limit")
    any_scene.write("new.py", "pass\n")
    any_scene.commit("Add a module")
    advice = any_scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("app.py", "new.py"))
    assert [commit[13:] for commit in advice.workspace.commits] == ["Raise the limit", "Add a module"]


@pytest.mark.parametrize("order", ["theirs", "theirs ours", "ours theirs"])
def test_someone_elses_commit_moves_it(any_scene, order):
    for whose in order.split():
        any_scene.commit("Ours") if whose == "ours" else any_scene.later(60).anyone_commits("Theirs")
        any_scene.later(60)
    advice = any_scene.advice()
    assert (advice.decision, check(advice, "base_holds").result) == ("REBUILD", "failed")


def test_a_commit_during_the_tests_is_not_the_sessions(scene):
    scene.run("pytest", lambda: scene.anyone_commits("Theirs"))
    assert scene.advice().workspace.base_moved


def test_a_commit_with_another_clock_is_known_by_its_subject(scene):
    scene.run("git commit -m 'Ours'")
    scene.later().anyone_commits("Ours")
    assert scene.advice().workspace.base_moved is False


def test_a_commit_that_was_cut_off_is_still_the_sessions(scene):
    scene.log.begin_command("git commit -F message.txt")
    scene.later(20).anyone_commits("Ours")
    assert scene.advice().decision == "CONTINUE"


@pytest.mark.parametrize("by_the_session", [True, False])
def test_a_pull_moves_the_base_unless_the_session_pulled(scene, by_the_session):
    upstream = scene.git("commit-tree", "-p", "HEAD", "-m", "Upstream", "HEAD^{tree}")
    pull = partial(scene.later(60).git, "merge", "--ff-only", upstream)
    scene.run("git pull", pull) if by_the_session else pull()
    found = scene.advice().workspace
    assert (found.base_moved, found.commits) == (not by_the_session, ())


def test_a_reset_that_drops_the_sessions_commit_moves_the_base(scene):
    scene.commit("Ours")
    scene.later().git("reset", "--soft", scene.base)
    assert scene.advice().workspace.base_moved


def test_a_look_at_another_commit_and_a_detached_head_move_nothing(scene):
    scene.commit("Ours")
    scene.later().git("checkout", scene.base)
    scene.git("checkout", "--detach", "main")
    assert scene.advice().decision == "CONTINUE"


def test_a_persons_commit_between_runs_is_the_next_runs_base(scene):
    scene.write("notes.md", "the agent's\n")
    scene.log.end_run()
    scene.later(60).put("notes.md", "reworded\n")
    scene.anyone_commits("Take the agent's notes")
    scene.later(60).log.observe_branch("main", scene.git("rev-parse", "HEAD"))
    scene.log.start_run()
    advice = scene.advice()
    assert (advice.decision, advice.workspace.base_sha) == ("CONTINUE", scene.git("rev-parse", "HEAD"))


def test_a_commit_that_only_the_resume_saw_moves_the_base(scene):
    scene.later(60).anyone_commits("Theirs")
    scene.later(60).log.resume(crashed=True)
    scene.log.observe_branch("main", scene.git("rev-parse", "HEAD"))
    assert scene.advice().decision == "REBUILD"


def test_a_commit_made_again_after_a_crash_is_named(scene):
    scene.commit("Add the index")
    scene.log.resume(crashed=True)
    scene.log.observe_branch("main", scene.git("rev-parse", "HEAD"))
    scene.log.start_run()
    scene.commit("Add the index")
    advice = scene.advice()
    assert advice.workspace.repeated_commits == ("Add the index",)
    assert "A commit was made twice" in advice.resume_prompt


@pytest.mark.parametrize("commit", ["8f21c7a00000", "--all", "HEAD~0"])
def test_a_base_that_the_repository_lacks_rebuilds(store, root, commit):
    advice = Scene(store, root, commit=commit).advice()
    assert advice.decision == "REBUILD"
    assert "is not in this repository" in advice.reasons[0]


def test_a_log_without_a_base_is_compared_by_time(store, root):
    scene = Scene(store, root, commit=None)
    scene.commit("Ours")
    assert scene.advice().decision == "CONTINUE"
    scene.later().anyone_commits("Theirs")
    assert scene.advice().decision == "REBUILD"


def test_a_repository_without_commits_is_compared_but_has_no_base_to_roll_back_to(store, tmp_path):
    scene = Scene(store, make_repository(tmp_path / "new", commit=False), commit=None)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest", output="1 failed in 0.1s", exit_code=1)
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("app.py",))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda root: shutil.rmtree(root / ".git"), "not a git repository"),
        (shutil.rmtree, "does not exist"),
        (lambda root: (shutil.rmtree(root), root.mkdir()), "unmounted"),
        (lambda root: (shutil.rmtree(root), root.touch()), "Not a directory"),
        (lambda root: (root / ".git/index").write_text("torn"), "index"),
    ],
)
def test_a_workspace_that_cannot_be_compared_says_why(scene, damage, cause):
    scene.write("new.py", "pass\n")
    damage(scene.root)
    advice = scene.advice()
    (reason,) = advice.reasons
    assert advice.decision == "REBUILD"
    assert "cannot be compared" in reason
    assert cause in reason


def test_a_git_that_hangs_is_given_up_on(scene, tmp_path, monkeypatch):
    scene.write("new.py", "pass\n")
    timeline = scene.timeline()
    (tmp_path / "git").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(comparison, "Repository", partial(Repository, patience=1))
    found = comparison.compare(timeline, comparison.Activity(timeline, ())).workspace
    assert (found.problem, found.matches) == ("git rev-parse took longer than 1 s", ("new.py",))


@pytest.mark.parametrize(
    ("began", "tool", "decision"),
    [(0, "write_file", "REBUILD"), (0, "read_file", "CONTINUE"), (-3600, "write_file", "CONTINUE")],
)
def test_another_session_counts_if_it_wrote_here_meanwhile(scene, began, tool, decision):
    other = SessionWriter(scene.store, at=scene.now + began, workspace=scene.root)
    other.start_run()
    other.call(tool, path="local.env", content="A=1\n")
    assert scene.advice().decision == decision


def test_another_sessions_progress_record_or_own_worktree_is_no_write_here(scene):
    (scene.root / ".git/info/exclude").write_text("trees\n")
    scene.git("worktree", "add", "trees/other")
    for folder, path in ((scene.root, ".muse-progress/a.json"), (scene.root / "trees/other", "app.py")):
        other = SessionWriter(scene.store, at=scene.now, workspace=folder)
        other.start_run()
        other.call("write_file", path=path, content="")
    assert scene.advice().decision == "CONTINUE"


def test_a_subagents_result_goes_stale_with_later_edits_but_not_its_own(scene):
    worker = scene.log.spawn_worker("reviewer")
    scene.write("review.md", "fine\n", agent=worker)
    worker.report()
    assert scene.advice().stale_subagents == ()
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    (stale,) = scene.advice().stale_subagents
    assert (stale.session_id, stale.reason) == (worker.session_id, "1 edit came after it began")


def test_a_subagents_result_goes_stale_with_a_later_commit_only(scene):
    scene.commit("Before")
    scene.log.spawn_worker("reviewer").report()
    assert scene.advice().stale_subagents == ()
    scene.commit("After")
    assert "HEAD is now" in scene.advice().stale_subagents[0].reason


def test_the_newest_checkpoint_is_shown_with_whether_its_base_holds(scene):
    scene.put(".muse/checkpoints/z-old.md", "Base: 1234567\n")
    scene.later(60).put(
        ".muse/checkpoints/new.md", f"# Step 2\n- **Base SHA:** `{scene.base[:8]}`\ntoken=hunter2hunter2"
    )
    checkpoint = scene.advice().checkpoint
    assert (checkpoint.path, checkpoint.base_holds) == (".muse/checkpoints/new.md", True)
    assert "hunter2" not in checkpoint.text
    scene.later().anyone_commits("Theirs")
    assert scene.advice().checkpoint.base_holds is False


def test_notes_behind_a_link_are_not_read(scene, tmp_path):
    (tmp_path / "private.md").write_text("private")
    (scene.root / ".muse").mkdir()
    (scene.root / ".muse/checkpoints").symlink_to(tmp_path)
    assert scene.advice().checkpoint is None


@pytest.mark.parametrize("skew", [-1800, 1800])
@pytest.mark.parametrize(
    ("written", "command", "subjects", "moved"),
    [
        ("Ours\n\nWhy.\n", "git commit -F local.env", ["Ours"], False),
        ("Ours\n\nWhy.\n", "git commit -F local.env", ["Theirs"], True),
        (None, "git add -A && git commit -qF /tmp/message", ["Ours"], False),
        (None, "git commit --file=/tmp/message", ["Ours", "Theirs"], True),
        (None, "git commit -F - <<'EOF'\nOurs, in\ntwo lines\n\nWhy.\nEOF", ["Ours, in two lines"], False),
        (None, "git commit -F /tmp/message || true", ["Theirs"], True),
        (None, "git -C ../other commit -F /tmp/message", ["Theirs"], True),
    ],
)
def test_a_commit_from_a_message_file_is_known_under_another_clock(scene, skew, written, command, subjects, moved):
    if written:
        scene.write("local.env", written)
    scene.run(command)
    for subject in subjects:
        git(scene.root, "commit", "--allow-empty", "-m", subject, at=scene.now + skew)
    assert scene.advice().workspace.base_moved is moved
