"""What goes into a bundle. A part that cannot be had is named in the manifest, and the rest is still kept."""

import io
import os
import platform
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console

from muse_exporter import __version__, privacy
from muse_exporter.durations import MINUTE, format_instant
from muse_exporter.model.advice import Advice
from muse_exporter.probes.files import open_regular, read_regular
from muse_exporter.probes.git import GitError
from muse_exporter.recovery.bundle.folder import PrivateFolder
from muse_exporter.recovery.bundle.logs import redacted_lines
from muse_exporter.recovery.bundle.patches import as_new_file, redact_patch
from muse_exporter.recovery.workspace.repository import Repository
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import Settings
from muse_exporter.views.quoting import to_json
from muse_exporter.views.terminal.advice import print_advice

_DIFF = ("diff", "--binary", "--src-prefix=a/", "--dst-prefix=b/", "--no-relative")
_PATCHES = {"worktree.patch": (*_DIFF, "--", "."), "index.patch": (*_DIFF, "--cached", "--", ".")}
_STATUS = ("status", "--porcelain=v2", "--branch", "--show-stash", "--untracked-files=all")
_HISTORY = {
    "commits.txt": ("log", "--max-count=50", "--format=%H %cI%d %s", "HEAD", "--"),
    "reflog.txt": (
        "log",
        "--walk-reflogs",
        "--max-count=200",
        "--date=iso-strict",
        "--format=%H %gd %gs",
        "HEAD",
        "--",
    ),
}
_LARGEST_NEW_FILE = 1024 * 1024
_MOST_NEW_FILES = 500


def write_bundle(path: Path, advice: Advice, timeline: Timeline, settings: Settings, now: float) -> list[str]:
    """Returns what redaction altered in the patches, and what was left out."""
    bundle = _Bundle(PrivateFolder(path, _untouchable(timeline, settings)))
    bundle.add_verdict(advice)
    bundle.add_logs(timeline.log_paths)
    if timeline.workspace and advice.workspace.base_moved is not None:
        bundle.add_git(timeline.workspace)
    else:
        bundle.left_out.append(f"git's evidence: {advice.workspace.problem}")
    manifest = {
        "created_at": format_instant(now),
        "host": timeline.report.host,
        "session_id": advice.session_id,
        "decision": advice.decision,
        "versions": {
            "muse_exporter": __version__,
            "muse": timeline.report.muse_version,
            "model": timeline.report.model,
            "python": platform.python_version(),
            "system": platform.platform(),
        },
        "altered": bundle.altered,
        "left_out": bundle.left_out,
    }
    bundle.folder.write("manifest.json", [to_json(manifest)])
    return [*bundle.altered, *(f"left out {part}" for part in bundle.left_out)]


def _untouchable(timeline: Timeline, settings: Settings) -> dict[Path, str]:
    stores = [folder / "sessions" for folder in settings.logs]
    stores += [log.parent for log in timeline.log_paths if log.parent.name == timeline.report.session_id]
    return dict.fromkeys(stores, "Muse's store") | ({timeline.workspace: "the workspace"} if timeline.workspace else {})


class _Bundle:
    def __init__(self, folder: PrivateFolder) -> None:
        self.folder = folder
        self.altered: list[str] = []
        self.left_out: list[str] = []

    def add_verdict(self, advice: Advice) -> None:
        page = io.StringIO()
        print_advice(advice, Console(file=page, width=120, color_system=None))
        self.folder.write("verdict.txt", [page.getvalue()])
        self.folder.write("verdict.json", [to_json(advice)])
        self.folder.write("processes.json", [to_json(advice.interruption)])

    def add_logs(self, paths: Iterable[Path]) -> None:
        for position, path in enumerate(map(Path.resolve, paths)):
            name = f"subagent-{position}.jsonl" if position else "session.jsonl"
            try:
                with open_regular(path.parent, path.name) as file:
                    self.folder.write(name, redacted_lines(file))
            except OSError as error:
                self.left_out.append(privacy.for_display(f"{path}: {error.strerror}"))

    def add_git(self, workspace: Path) -> None:
        try:
            repository = Repository(workspace, patience=MINUTE / 2)
            listings = {"git-status.txt": _STATUS} | (_HISTORY if repository.head else {})
            answers = {name: self._ask(repository, name, question) for name, question in (listings | _PATCHES).items()}
            answers["untracked.patch"] = "".join(self._new_files(repository))
        except GitError as error:
            self.left_out.append(f"git's evidence: {error}")
            return
        for name, answer in answers.items():
            if answer is not None and name.endswith(".patch"):
                patch = redact_patch(answer)
                self.altered += [f"{name}: {alteration}" for alteration in patch.alterations]
                self.folder.write(name, [patch.text])
            elif answer is not None:
                self.folder.write(name, [privacy.redact(answer)])

    def _ask(self, repository: Repository, name: str, question: tuple[str, ...]) -> str | None:
        try:
            return repository.run(*question).decode(errors="surrogateescape")
        except GitError as error:
            self.left_out.append(f"{name}: {error}")
            return None

    def _new_files(self, repository: Repository) -> Iterable[str]:
        paths = [change.path for change in repository.changes() if change.untracked]
        if len(paths) > _MOST_NEW_FILES:
            self.left_out.append(f"all but the first {_MOST_NEW_FILES} of {len(paths)} untracked files")
        for path in paths[:_MOST_NEW_FILES]:
            try:
                content = read_regular(repository.workspace, path, _LARGEST_NEW_FILE)
            except OSError as error:
                self.left_out.append(privacy.for_display(f"untracked {path}: {error.strerror}"))
                continue
            if b"\0" in content:
                self.left_out.append(privacy.for_display(f"untracked {path}: is binary"))
            else:
                yield as_new_file(repository.prefix + path, os.fsdecode(content))
