"""Collects git's status, history and patches for a bundle, as raw text."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from muse_exporter.durations import MINUTE
from muse_exporter.probes.files import read_regular
from muse_exporter.probes.git import GitError
from muse_exporter.recovery.workspace.comparison import Ownership
from muse_exporter.recovery.workspace.repository import Repository
from muse_exporter.words import counted

_DIFF = "diff --binary --src-prefix=a/ --dst-prefix=b/ --no-relative"
_QUESTIONS = {
    "git-status.txt": "status --porcelain=v2 --branch --show-stash --untracked-files=all",
    "commits.txt": "log --max-count=50 '--format=%H %cI%d %s' HEAD --",
    "reflog.txt": "log --walk-reflogs --max-count=200 --date=iso-strict '--format=%H %gd %gs' HEAD --",
    "worktree.patch": f"{_DIFF} -- .",
    "index.patch": f"{_DIFF} --cached -- .",
}
_LARGEST_NEW_FILE = 1024 * 1024
_MOST_NEW_FILES = 500
_INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", ".venv", "venv", "__pycache__"})


def git_evidence(workspace: Path, owners: Ownership, left_out: list[str]) -> dict[str, str]:
    """Returns each file's text by its name, and adds to `left_out` what could not be had."""
    files = {}
    try:
        repository = Repository(workspace, patience=MINUTE / 2)
        for name, question in _QUESTIONS.items():
            try:
                if repository.head or "HEAD" not in question:
                    files[name] = repository.run(*shlex.split(question)).decode(errors="surrogateescape")
            except GitError as error:
                left_out.append(f"{name}: {error}")
        files["untracked.patch"] = "".join(_new_files(repository, owners, left_out))
    except GitError as error:
        left_out.append(f"git's evidence: {error}")
    return files


def _new_files(repository: Repository, owners: Ownership, left_out: list[str]) -> Iterator[str]:
    paths = _worth_keeping([change.path for change in repository.changes() if change.untracked], owners, left_out)
    if len(paths) > _MOST_NEW_FILES:
        left_out.append(f"all but the first {_MOST_NEW_FILES} of {len(paths)} untracked files")
    for path in paths[:_MOST_NEW_FILES]:
        try:
            content = read_regular(repository.workspace, path, _LARGEST_NEW_FILE)
        except OSError as error:
            left_out.append(f"untracked {path}: {error.strerror}")
            continue
        if b"\0" in content:
            left_out.append(f"untracked {path}: is binary")
        else:
            yield _as_new_file(repository.prefix + path, os.fsdecode(content))


def _worth_keeping(untracked: Sequence[str], owners: Ownership, left_out: list[str]) -> list[str]:
    """Drops installed packages. Puts the session's edits first, then its commands' files, and small folders early."""
    edited, own = set(owners.edited), set(owners.own)
    paths = [path for path in untracked if path in edited or _INSTALLED.isdisjoint(path.split("/"))]
    if installed := len(untracked) - len(paths):
        left_out.append(f"{counted(installed, 'untracked file')} of installed packages and caches")
    sizes = Counter(path.partition("/")[0] for path in paths)
    return sorted(paths, key=lambda path: (path not in edited, path not in own, sizes[path.partition("/")[0]]))


def _as_new_file(path: str, text: str) -> str:
    """Writes a patch that creates a file which git does not track."""
    old, new = (_quoted(f"{side}/{path}") for side in "ab")
    header = f"diff --git {old} {new}\nnew file mode 100644\n"
    if not text:
        return header
    lines = text.removesuffix("\n").split("\n")
    body = "".join(f"+{line}\n" for line in lines) + ("" if text.endswith("\n") else "\\ No newline at end of file\n")
    return f"{header}--- /dev/null\n+++ {new}\n@@ -0,0 +1,{len(lines)} @@\n{body}"


def _quoted(path: str) -> str:
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda odd: f"\\{ord(odd[0]):03o}", path)
    return path if escaped == path and " " not in path else f'"{escaped}"'
