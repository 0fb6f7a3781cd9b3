"""The log against the files."""

import os

import pytest

from tests.recovery.scene import APP, HOUR, Scene, check, explained, put


def test_several_edits_to_one_file_match(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.edit("app.py", "LIMIT = 2", "LIMIT = 3")
    scene.edit("app.py", "import os\n\n", "")
    scene.write("new.py", "a = 1\nb = 2\n")
    scene.edit("new.py", "a = 1", "a = 5")
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("app.py", "new.py"))
    assert "app.py, new.py" in advice.resume_prompt


@pytest.mark.parametrize(
    ("find", "replace"),
    [("LIMIT = 1", "LIMIT = 2"), ("import os\n\n", ""), ("import os\n\nLIMIT", "LIMIT"), ("import os", "return LIMIT")],
)
def test_an_edit_that_was_undone_is_missing(scene, find, replace):
    scene.edit("app.py", find, replace)
    scene.later().put("app.py", APP)
    advice = scene.advice()
    assert (advice.decision, advice.workspace.missing) == ("REBUILD", ("app.py",))


def test_one_lost_edit_of_two_is_missing(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest")
    scene.edit("app.py", "import os", "import sys")
    scene.later().put("app.py", APP.replace("import os", "import sys"))
    assert scene.advice().workspace.missing == ("app.py",)


def test_a_write_torn_by_the_crash_is_missing_though_a_command_followed_at_once(scene):
    call = scene.log.announce("write_file", path="app.py", content="new\n").begin()
    scene.put("app.py", "")
    call.finish()
    scene.later(0.5).log.begin_command("pytest")
    assert scene.advice().workspace.missing == ("app.py",)


def test_someone_elses_change_to_an_edited_file_is_unexplained(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.later().put("app.py", APP.replace("= 1", "= 2") + "# theirs\n")
    advice = scene.advice()
    assert (advice.decision, advice.workspace.unexplained) == ("REBUILD", ("app.py",))


def test_an_edit_on_top_of_older_changes_matches(scene):
    put(scene.root / "app.py", APP + "# mine\n", scene.now - HOUR)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.edit("app.py", "= 2", "= 3")
    assert scene.advice().workspace.matches == ("app.py",)


def test_a_file_that_was_only_touched_still_matches(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    os.utime(scene.root / "app.py")
    assert scene.advice().workspace.matches == ("app.py",)


def test_a_formatter_explains_an_edit_that_no_longer_reads_the_same(scene):
    scene.write("new.py", "a=1\n")
    scene.run("ruff format .", lambda: scene.put("new.py", "a = 1\n"))
    advice = scene.advice()
    assert (advice.decision, explained(advice)) == ("CONTINUE", ["new.py"])
    assert "new.py" in advice.resume_prompt


def test_an_edit_after_the_formatter_matches(scene):
    scene.write("new.py", "a=1\nb=2\n")
    scene.run("ruff format .", lambda: scene.put("new.py", "a = 1\nb = 2\n"))
    scene.edit("new.py", "a = 1", "a = 3")
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("new.py",))


@pytest.mark.parametrize("mover", ["mv", "git mv"])
def test_a_command_may_move_an_edited_file(scene, mover):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run(f"{mover} app.py lib/main.py", lambda: scene.git("mv", "app.py", "lib/main.py"))
    advice = scene.advice()
    assert (advice.decision, explained(advice)) == ("CONTINUE", ["app.py", "lib/main.py"])


@pytest.mark.parametrize("command", ["rm lib/scratch.py", "cd lib && rm -f s*.py", "python clean.py"])
def test_a_command_may_delete_an_edited_file(scene, command):
    scene.write("lib/scratch.py", "pass\n")
    scene.run(command, lambda: scene.remove("lib/scratch.py"))
    scene.write("lib/real.py", "pass\n")
    assert scene.advice().decision == "CONTINUE"


def test_someone_elses_deletions_and_renames_rebuild(scene):
    scene.write("new.py", "pass\n")
    scene.run("cd build && rm -rf *")
    scene.later().remove("new.py")
    scene.git("mv", "notes.md", "docs.md")
    advice = scene.advice()
    assert (advice.workspace.missing, advice.workspace.unexplained) == (("new.py",), ("docs.md", "notes.md"))


def test_a_failed_edit_is_neither_expected_nor_an_excuse(scene):
    scene.log.announce("edit_file", path="app.py", find="absent", replace="present").fail()
    assert scene.advice().decision == "CONTINUE"
    scene.later().put("app.py", "present\n")
    assert scene.advice().workspace.unexplained == ("app.py",)


@pytest.mark.parametrize(
    ("on_disk", "decision", "matches", "not_applied"),
    [
        (None, "CONTINUE", (), ("notes.md",)),
        ("all new\n", "CONTINUE", ("notes.md",), ()),
        ("al", "REBUILD", (), ("notes.md",)),
    ],
)
def test_a_write_that_was_cut_off_may_or_may_not_have_landed(scene, on_disk, decision, matches, not_applied):
    scene.log.announce("write_file", path="notes.md", content="all new\n").begin()
    if on_disk:
        scene.put("notes.md", on_disk)
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches, advice.workspace.not_applied) == (decision, matches, not_applied)


def test_earlier_edits_match_when_the_last_one_never_landed(scene):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.log.announce("edit_file", path="app.py", find="LIMIT = 2", replace="LIMIT = 3").begin()
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("app.py",))
    assert "The last edit to app.py did not land" in advice.resume_prompt


def test_paths_are_made_relative_and_those_outside_are_only_listed(scene, tmp_path):
    scene.write(scene.root / "lib/new.py", "pass\n")
    scene.write("./lib/../notes.md", "new\n")
    for path in (str(tmp_path / "elsewhere.txt"), "../up.txt", "nul\0.txt"):
        scene.log.call("write_file", path=path, content="never written")
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("lib/new.py", "notes.md"))
    assert len(advice.workspace.outside) == 3


def test_a_workspace_may_be_reached_through_a_link(store, root, tmp_path):
    (tmp_path / "link").symlink_to(root)
    scene = Scene(store, tmp_path / "link")
    scene.write(root / "notes.md", "new\n")
    assert scene.advice().workspace.matches == ("notes.md",)


def test_a_workspace_may_be_a_subfolder(store, root):
    scene = Scene(store, root / "lib")
    scene.edit("util.py", "pass", "x = 1")
    scene.later().put("../notes.md", "another team's\n")
    scene.put("stray.py", "")
    workspace = scene.advice().workspace
    assert (workspace.matches, workspace.unexplained) == (("util.py",), ("stray.py",))


def test_edits_to_ignored_files_are_checked_and_other_ignored_files_are_not(scene):
    scene.write("local.env", "A=1\n")
    scene.later().put("other.env", "B=1\n")
    assert scene.advice().decision == "CONTINUE"
    scene.remove("local.env")
    assert scene.advice().workspace.missing == ("local.env",)


ODD_NAMES = [
    "two words.py",
    "naïve ✓.py",
    "line\nbreak",
    '"quoted"',
    "-rf",
    "$(id)",
    "[bold]*",
    "\x1b[31mred",
    ":(top)x",
]


def test_odd_names_keep_their_spelling(scene):
    for name in ODD_NAMES:
        scene.write(name, "a\n")
        scene.edit(name, "a", "b")
    scene.later()
    for name in ODD_NAMES:
        scene.put(f"new/{name}", "")
    workspace = scene.advice().workspace
    assert workspace.matches == tuple(sorted(ODD_NAMES))
    assert workspace.unexplained == tuple(sorted(f"new/{name}" for name in ODD_NAMES))


def test_a_workers_edits_count(scene):
    scene.write("new.py", "pass\n", agent=scene.log.spawn_worker())
    advice = scene.advice()
    assert (advice.decision, advice.workspace.matches) == ("CONTINUE", ("new.py",))


def test_what_was_changed_before_the_session_is_pre_existing(scene):
    (scene.root / "lib/util.py").unlink()
    for name in ("notes.md", "lib/draft.py"):
        put(scene.root / name, "mine\n", scene.now - HOUR)
    advice = scene.advice()
    assert (advice.decision, advice.workspace.pre_existing) == ("CONTINUE", ("lib/draft.py", "lib/util.py", "notes.md"))


@pytest.mark.parametrize(
    ("command", "seconds", "decision"),
    [
        ("make docs", 120, "CONTINUE"),
        ("pytest --collect-only", 0, "CONTINUE"),
        ("npm run dev", 0, "CONTINUE"),
        ("npm run dev", 120, "REBUILD"),
        ("sleep 300", 120, "REBUILD"),
    ],
)
def test_a_command_that_is_not_meant_to_write_explains_only_its_start(scene, command, seconds, decision):
    scene.run(command, lambda: scene.later(seconds).put("notes.md", "new\n"))
    assert scene.advice().decision == decision


@pytest.mark.parametrize(
    ("command", "missing"), [("pytest", True), ("make lint", True), ("git restore app.py", False), ("./frob", False)]
)
def test_tests_and_builds_do_not_explain_an_edit_that_was_undone(scene, command, missing):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run(command, lambda: scene.put("app.py", APP))
    assert scene.advice().workspace.missing == ("app.py",) * missing


@pytest.mark.parametrize("resumed", [False, True])
@pytest.mark.parametrize(("seconds", "decision"), [(30, "CONTINUE"), (1200, "REBUILD")])
def test_a_cut_off_command_explains_only_what_changed_soon_after(scene, seconds, decision, resumed):
    scene.log.begin_command("ruff format .")
    scene.later(seconds).put("app.py", "formatted\n")
    if resumed:
        scene.later().log.resume(crashed=True)
    assert scene.advice().decision == decision


def test_progress_records_and_muses_notes_are_no_changes(scene):
    scene.later().put(".muse-progress/notes.txt", "")
    scene.put(".muse/settings.json", "{}")
    assert scene.advice().decision == "CONTINUE"


def test_an_edited_file_that_became_a_pipe_cannot_be_compared(scene):
    scene.write("new.py", "pass\n")
    scene.remove("new.py")
    os.mkfifo(scene.root / "new.py")
    advice = scene.advice()
    assert (advice.decision, check(advice, "edits_present").result) == ("REBUILD", "unknown")


def test_leftovers_are_named_in_the_checklist_and_the_prompt(scene):
    def merge():
        scene.put("app.py", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
        for name in ("app.py.orig", "sedA1b2C3", "sediments"):
            scene.put(name, "")
        scene.put(".git/MERGE_HEAD", scene.base)

    scene.run("git merge other", merge, exit_code=1)
    advice = scene.advice()
    assert (advice.workspace.conflicts, advice.workspace.temp_files) == (("app.py",), ("app.py.orig", "sedA1b2C3"))
    assert check(advice, "no_leftovers").result == "failed"
    assert "Conflicts in app.py. Git is in the middle of a merge." in advice.resume_prompt


def test_a_worker_in_a_worktree_of_its_own_edits_nothing_here(scene, tmp_path):
    worker = scene.log.spawn_worker()
    worker.record("runtime.session.metadata", {"kind": "metadata", "record": {"workspace_root": str(tmp_path / "own")}})
    worker.call("write_file", path="app.py", content="elsewhere")
    worker.report()
    advice = scene.later().advice()
    assert (advice.decision, advice.workspace.outside) == ("CONTINUE", (str(tmp_path / "own/app.py"),))


@pytest.mark.parametrize(
    "touch_the_folder",
    [
        lambda scene: scene.write("new.py", "pass\n"),
        lambda scene: scene.run("pytest", lambda: scene.put("cache.env", "")),
        lambda scene: scene.put(".muse/settings.json", "{}"),
    ],
)
def test_a_deletion_from_before_is_pre_existing_though_the_session_touched_its_folder(scene, touch_the_folder):
    (scene.root / "notes.md").unlink()
    touch_the_folder(scene)
    advice = scene.advice()
    assert (advice.decision, advice.workspace.pre_existing) == ("CONTINUE", ("notes.md",))


def test_an_edit_in_another_folder_does_not_excuse_a_deletion(scene):
    scene.remove("lib/util.py")
    scene.write("new.py", "pass\n")
    assert scene.advice().workspace.unexplained == ("lib/util.py",)


@pytest.mark.parametrize(("command", "ago"), [("chmod +x app.py", HOUR), ("chmod 755 *.py", HOUR), ("./setup", 3)])
def test_a_command_may_change_a_files_mode(scene, command, ago):
    scene.later(HOUR - 10 - ago).run(command, lambda: (scene.root / "app.py").chmod(0o755))
    assert explained(scene.advice()) == ["app.py"]


def test_someone_elses_chmod_is_unexplained(scene):
    (scene.root / "app.py").chmod(0o755)
    assert scene.advice().workspace.unexplained == ("app.py",)
