import io
import json
import stat

import pytest

from muse_exporter.errors import UsageError
from muse_exporter.recovery.bundle import write_bundle
from muse_exporter.views.recovery.redacted_log import redacted_lines
from tests.recovery.scene import HOUR, git, put, snapshot

SECRET = "correct-horse9"
KEY = "-----BEGIN PRIVATE KEY-----\nhorsehorsehorse\n-----END PRIVATE KEY-----\n"


@pytest.fixture
def bundle(scene, tmp_path):
    def write(folder=tmp_path / "incident"):
        write_bundle(folder, scene.advice(), scene.timeline(), scene.settings, scene.now)
        return {path.name: path.read_text(errors="replace") for path in folder.iterdir()}

    return write


def test_it_keeps_the_evidence_privately_and_changes_nothing(scene, bundle, tmp_path):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.write("new.py", "pass\n", agent=scene.log.spawn_worker())
    scene.put("notes.md", "old\n")  # only its time differs, which tempts git to refresh the index
    before = snapshot(scene.root), snapshot(scene.store)
    files = bundle()
    assert (snapshot(scene.root), snapshot(scene.store)) == before
    assert set(files) == {
        *("manifest.json", "verdict.json", "verdict.txt", "processes.json", "session.jsonl", "subagent-1.jsonl"),
        *("git-status.txt", "commits.txt", "reflog.txt", "worktree.patch", "index.patch", "untracked.patch"),
    }
    folder = tmp_path / "incident"
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert json.loads(files["manifest.json"])["decision"] == json.loads(files["verdict.json"])["decision"] == "CONTINUE"


def test_a_log_without_secrets_says_the_same_afterwards(scene, bundle):
    scene.log.model_call()
    scene.write("new.py", 'print("a\\tb")\n')
    scene.run("pytest", output="2 passed in 0.1s")
    assert bundle()["session.jsonl"] == scene.log.path.read_text()


def test_the_patches_rebuild_the_workspace(scene, bundle, tmp_path):
    scene.put("logo.bin", bytes(range(256)) * 9)
    scene.git("add", "logo.bin")
    changed = {
        "app.py": b"caf\xe9\r\n\x1b[1mbold\x0c\n",
        "odd \t'name": b"no newline",
        "empty": b"",
        "logo.bin": b"\0new",
    }
    for name, content in changed.items():
        scene.put(name, content)
    bundle()
    git(tmp_path, "clone", scene.root, "copy")
    for patch in ("index", "worktree", "untracked"):
        git(tmp_path / "copy", "apply", tmp_path / "incident" / f"{patch}.patch")
    assert {name: (tmp_path / "copy" / name).read_bytes() for name in changed} == changed


def test_secrets_leave_the_patches_and_the_manifest_says_where(scene, bundle):
    scene.put("notes.md", f"old\npassword: {SECRET}\n")
    scene.put("store.db", f"\0\0api_key={SECRET}\0")
    scene.git("add", "store.db")
    scene.put("key.pem", KEY)
    scene.put("fixture.json", json.dumps(json.dumps(json.dumps({"token": SECRET}))))
    scene.git("commit", "--allow-empty", "--only", "-m", f"Set password={SECRET}")
    files = bundle()
    assert "horse" not in "".join(files.values())
    assert "GIT binary patch" not in files["index.patch"]
    assert files["worktree.patch"].splitlines()[6] == "+password: [redacted]"
    assert json.loads(files["manifest.json"])["altered"][:2] == [
        "worktree.patch: a/notes.md b/notes.md: redacted on line 7",
        "index.patch: a/store.db b/store.db: binary content left out, since it holds a secret",
    ]


@pytest.mark.parametrize("depth", range(4))
@pytest.mark.parametrize("damage", [str, lambda line: line[:-1], lambda line: f"said: {line}"])
@pytest.mark.parametrize(
    "value",
    [
        {"password": SECRET},
        {"password": "correct horse staple"},
        {"key": SECRET},
        {"env": [{"name": "API_KEY", "value": SECRET}]},
        {"headers": {"Authorization": f"Bearer {SECRET}"}},
        {"command": f'export DB_PASSWORD="correct horse"\nmysql -p{SECRET}'},
        {"argv": ["deploy", "--password", SECRET]},
        {"output": f"line\n\ttoken={SECRET}"},
        {"content": KEY},
        {"lines": KEY.splitlines()},
    ],
)
def test_no_nesting_or_damage_hides_a_secret_in_the_log(value, depth, damage):
    line = json.dumps(value)
    for _ in range(depth):
        line = json.dumps({"args": line})
    (redacted,) = redacted_lines(io.BytesIO(damage(line).encode()))
    assert "horse" not in redacted
    assert redacted.count("\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_nor_does_an_encoding(encoding):
    line = '{"text": "gh\\u0070_' + "a1B2" * 9 + '"}\r\n'
    assert list(redacted_lines(io.BytesIO(line.encode(encoding)))) == ['{"text":"[redacted]"}\n']


def test_without_a_repository_the_rest_is_kept(scene, bundle):
    (scene.root / ".git").rename(scene.root / "was-git")
    files = bundle()
    assert "session.jsonl" in files
    assert "not a git repository" in json.loads(files["manifest.json"])["left_out"][0]


def test_it_refuses_folders_that_must_stay_as_they_are(scene, bundle, tmp_path):
    bundle()
    (tmp_path / "file").touch()
    refusals = {
        scene.root / "incident": "inside the workspace",
        scene.log.folder / "incident": "inside Muse's store",
        tmp_path / "incident": "not empty",
        tmp_path / "file": "cannot be made a folder",
    }
    before = snapshot(tmp_path)
    for folder, message in refusals.items():
        with pytest.raises(UsageError, match=message):
            bundle(folder)
    assert snapshot(tmp_path) == before


def test_the_sessions_files_come_first_and_installed_packages_stay_out(scene, bundle):
    for number in range(600):
        put(scene.root / f"data/{number}.csv", "mine\n", scene.now - HOUR)
    put(scene.root / "todo.txt", "mine\n", scene.now - HOUR)
    scene.run("npm ci", lambda: [scene.put(path, "made\n") for path in ("node_modules/a/index.js", "out/a.js")])
    scene.write("src/ann@example.com.py", "pass\n")
    scene.write("src/zeta.py", "pass\n")
    files = bundle()
    kept = [line.removeprefix("+++ b/") for line in files["untracked.patch"].splitlines() if line.startswith("+++")]
    assert (kept[1:4], len(kept)) == (["src/zeta.py", "out/a.js", "todo.txt"], 500)
    assert json.loads(files["manifest.json"])["left_out"][0] == "1 untracked file of installed packages and caches"
