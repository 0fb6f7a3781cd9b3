"""Writes a bundle. A part that cannot be had is named in the manifest, and the rest is still kept."""

import io
import platform
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console

from muse_exporter import __version__
from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import format_instant
from muse_exporter.model.advice import Advice, Recommendation
from muse_exporter.probes.files import open_regular
from muse_exporter.recovery.advice.roll_back import PATHS_FILE, literal, short_pathspecs
from muse_exporter.recovery.bundle.folder import PrivateFolder
from muse_exporter.recovery.bundle.git_evidence import git_evidence
from muse_exporter.recovery.workspace.activity import Activity
from muse_exporter.recovery.workspace.comparison import compare
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import Settings
from muse_exporter.views import local, safe
from muse_exporter.views.quoting import to_json
from muse_exporter.views.recovery.redacted_log import redact_text, redacted_lines
from muse_exporter.views.recovery.redacted_patch import redact_patch
from muse_exporter.views.terminal.advice import print_advice


def write_bundle(path: Path, advice: Advice, timeline: Timeline, settings: Settings, now: float) -> list[str]:
    """Keeps the evidence in a new folder. Returns what redaction altered in the patches, and what was left out."""
    folder = PrivateFolder(path, _untouchable(timeline, settings))
    altered: list[str] = []
    left_out: list[str] = []
    _write_verdict(folder, advice)
    _write_logs(folder, timeline.log_paths, left_out)
    if timeline.workspace and advice.workspace.base_moved is not None:
        live_call_ids = {command.call_id for command in advice.interruption.live_commands if command.certain}
        files = compare(timeline, Activity(timeline, live_call_ids)).files  # the advice's own paths are redacted
        if advice.decision is Recommendation.ROLL_BACK and files.own and not short_pathspecs(files):
            folder.write(PATHS_FILE, (f"{literal(path)}\0" for path in files.own))
        for name, text in git_evidence(timeline.workspace, files, left_out).items():
            redacted, alterations = redact_patch(text) if name.endswith(".patch") else (redact_text(text), [])
            altered += [f"{name}: {alteration}" for alteration in alterations]
            folder.write(name, [redacted])
    else:
        left_out.append(f"git's evidence: {advice.workspace.problem}")
    left_out = [safe.line(part) for part in left_out]
    report = local.report(timeline.report)
    manifest = {
        "created_at": format_instant(now),
        "host": report.host,
        "session_id": advice.session_id,
        "decision": advice.decision,
        "versions": {
            "muse_exporter": __version__,
            "muse": report.muse_version,
            "model": report.model,
            "python": platform.python_version(),
            "system": platform.platform(),
        },
        "altered": altered,
        "left_out": left_out,
    }
    folder.write("manifest.json", [to_json(manifest)])
    return [*altered, *(f"left out {part}" for part in left_out)]


def _untouchable(timeline: Timeline, settings: Settings) -> dict[Path, str]:
    stores = [folder / AGENT.store.sessions_folder for folder in settings.logs]
    stores += [log.parent for log in timeline.log_paths if log.parent.name == timeline.report.session_id]
    return dict.fromkeys(stores, "Muse's store") | ({timeline.workspace: "the workspace"} if timeline.workspace else {})


def _write_verdict(folder: PrivateFolder, advice: Advice) -> None:
    page = io.StringIO()
    print_advice(advice, Console(file=page, width=120, color_system=None))
    folder.write("verdict.txt", [page.getvalue()])
    folder.write("verdict.json", [to_json(advice)])
    folder.write("processes.json", [to_json(advice.interruption)])


def _write_logs(folder: PrivateFolder, paths: Iterable[Path], left_out: list[str]) -> None:
    for position, path in enumerate(map(Path.resolve, paths)):
        name = f"subagent-{position}.jsonl" if position else "session.jsonl"
        try:
            with open_regular(path.parent, path.name) as file:
                folder.write(name, redacted_lines(file))
        except OSError as error:
            left_out.append(f"{path}: {error.strerror}")
