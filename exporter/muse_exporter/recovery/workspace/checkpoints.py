"""Reads the checkpoints and side-effect markers that a team's hooks leave in a workspace. They decide nothing."""

import json
import os
import re
import stat
from pathlib import Path

from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import format_instant
from muse_exporter.model.advice import Checkpoint, Marker
from muse_exporter.probes.files import open_folder, read_regular
from muse_exporter.recovery.workspace.commits import Lineage

_LARGEST_CHECKPOINT = 1024 * 1024
_MOST_MARKERS = 200
_SHA = r"[^\w\n]{0,8}\s{0,4}[`*-]{0,4} ?([0-9a-f]{7,64})\b"
_BASE = re.compile(rf"(?i:\bbase(?:[ _-]?(?:sha|commit|revision))?){_SHA}")
_HEAD = re.compile(rf"(?i:\b(?:head|commit|sha)(?:[ _-]?sha)?){_SHA}")


def side_effect_markers(workspace: Path) -> tuple[Marker, ...]:
    found = _files(workspace, f"{AGENT.workspace_folder}/side-effects", ".done")[-_MOST_MARKERS:]
    return tuple(Marker(path, format_instant(written_at)) for written_at, path in found)


def newest_checkpoint(workspace: Path, lineage: Lineage) -> Checkpoint | None:
    found = _files(workspace, f"{AGENT.workspace_folder}/checkpoints", ".md")
    if not found:
        return None
    written_at, path = found[-1]
    try:
        content = read_regular(workspace, path, _LARGEST_CHECKPOINT)
        text = content.decode(json.detect_encoding(content), "replace")
    except OSError as error:
        text = f"It cannot be read: {error.strerror or error}"
    named = [*_BASE.findall(text)[:1], *_HEAD.findall(text)]
    return Checkpoint(
        path=path,
        written_at=format_instant(written_at),
        base_sha=named[0] if named else None,
        base_holds=any(map(lineage.holds, named)) if named and lineage.head else None,
        text=text,
    )


def _files(workspace: Path, folder: str, suffix: str) -> list[tuple[float, str]]:
    """Regular files, oldest first."""
    try:
        with open_folder(workspace, folder) as descriptor, os.scandir(descriptor) as entries:
            found = [
                (entry.name, entry.stat(follow_symlinks=False)) for entry in entries if entry.name.endswith(suffix)
            ]
    except OSError:
        return []
    return sorted((status.st_mtime, f"{folder}/{name}") for name, status in found if stat.S_ISREG(status.st_mode))
