"""A session at work in a real git repository, with the log, the files and the commits on one clock."""

import os
import subprocess
import time

from muse_exporter.recovery.advice import advise
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.settings.model import Settings
from tests.support.writer import SessionWriter

HOUR = 3600
APP = "import os\n\nLIMIT = 1\n\n\ndef run():\n    return LIMIT\n"


def git(folder, *arguments, at=None):
    date = f"{int(at or time.time())} +0000"
    environment = {"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date}
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )
    return os.fsdecode(done.stdout).strip()


def put(path, content, at):
    """Writes a file at a time of our choosing. A new name changes its folder then too."""
    new = [entry for entry in (path, *path.parents) if not entry.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    for entry in (path, *(entry.parent for entry in new)):
        os.utime(entry, (at, at))


def make_repository(root, *, commit=True):
    long_ago = time.time() - 3 * HOUR
    root.mkdir(parents=True)
    git(root, "init", "-b", "main")
    for name, text in {"app.py": APP, "notes.md": "old\n", "lib/util.py": "pass\n", ".gitignore": "*.env\n"}.items():
        put(root / name, text, long_ago)
    if commit:
        git(root, "add", ".")
        git(root, "commit", "-m", "Start", at=long_ago)
    return root


def snapshot(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


class Scene:
    """The session began an hour ago. Methods are the session's doing, unless their names say otherwise."""

    def __init__(self, store, root, *, commit="HEAD", **header):
        self.store, self.root = store, root
        self.settings = Settings(logs=(store,))
        self.base = git(root, "rev-parse", commit) if commit == "HEAD" else commit
        self.log = SessionWriter(store, at=time.time() - HOUR, workspace=root, commit=self.base, **header)
        self.log.start_run()
        self.log.advance(10)

    @property
    def now(self):
        return self.log.clock.now

    def put(self, path, content):
        put(self.root / path, content, self.now)

    def remove(self, path):
        (self.root / path).unlink()
        os.utime((self.root / path).parent, (self.now, self.now))

    def git(self, *arguments):
        return git(self.root, *arguments, at=self.now)

    def write(self, path, content, agent=None):
        call = (agent or self.log).announce("write_file", path=str(path), content=content).begin()
        self.put(path, content)
        call.finish()
        self.log.advance(10)
        return call

    def edit(self, path, find, replace):
        call = self.log.announce("edit_file", path=path, find=find, replace=replace).begin()
        self.put(path, (self.root / path).read_text().replace(find, replace, 1))
        call.finish()
        self.log.advance(10)
        return call

    def run(self, command, doing=lambda: None, *, output="", exit_code=0):
        call = self.log.begin_command(command)
        self.log.advance(3)
        doing()
        self.log.advance(3)
        call.exit(exit_code, output)
        self.log.advance(10)
        return call

    def commit(self, subject):
        self.run(f"git add -A && git commit -m '{subject}'", lambda: self.anyone_commits(subject))

    def anyone_commits(self, subject):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)

    def later(self, seconds=1200):
        self.log.advance(seconds)
        return self

    def timeline(self):
        return load_timeline(self.settings, self.log.session_id)

    def advice(self, assume_stopped=True):
        return advise(self.timeline(), self.settings, assume_stopped=assume_stopped)


def check(advice, name):
    return next(item for item in advice.checklist if item.name == name)


def evidence(advice, call):
    return next(item for item in advice.calls if item.call_id == call.call_id)


def explained(advice):
    return [change.path for change in advice.workspace.explained]


def commands(advice):
    return [command for step in advice.next_steps for command in step.commands]
