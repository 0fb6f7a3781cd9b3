"""A scratch repository that really holds what a made-up session says it did, so that `recover` has work to do."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path


class Workspace:
    """A git repository with backdated files and commits. Without git it is a plain folder."""

    def __init__(self, root: Path, branch: str, files: Mapping[str, str], at: float) -> None:
        self.root = root
        self.branch = branch
        self._git_program = shutil.which("git")
        for path, text in files.items():
            self.write(path, text, at)
        self._git(at, "init", "--quiet", "--template=")
        self._git(at, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self.head = self.commit("Start the project", at)

    def read(self, path: str) -> str:
        return (self.root / path).read_text()

    def write(self, path: str, text: str, at: float) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        os.utime(file, (at, at))

    def commit(self, subject: str, at: float) -> str | None:
        self._git(at, "add", "--all")
        self._git(at, "commit", "--quiet", "--message", subject)
        self.head = self._git(at, "rev-parse", "HEAD")
        return self.head

    def _git(self, at: float, *arguments: str) -> str | None:
        if self._git_program is None:
            return None
        # None of the user's environment: their hooks, signing key or GIT_DIR must not come into this.
        environment = {"GIT_CONFIG_NOSYSTEM": "1", "HOME": str(self.root)}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {
                f"GIT_{role}_NAME": "muse-exporter demo",
                f"GIT_{role}_EMAIL": "demo@example.invalid",
                f"GIT_{role}_DATE": f"{int(at)} +0000",
            }
        command = [self._git_program, *arguments]
        result = subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True)
        return result.stdout.strip() if result.returncode == 0 else None
