"""Checks of this machine: the store, its logs, the processes and the state folder."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.errors import ExporterError
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.sessions.reading import Overview
from muse_exporter.settings.model import Settings
from muse_exporter.storage.database import FILE_NAME, connect_if_present
from muse_exporter.views import safe
from muse_exporter.words import listing

NAMED_AT_MOST = 8


def check_folder(check: str, path: Path, remedy: str) -> Finding:
    try:
        if path.is_dir():
            os.scandir(path).close()
        else:
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except FileNotFoundError:
        return Finding(check, Result.FAILED, f"{path} does not exist", remedy)
    except OSError as error:
        remedy = "Run the exporter as the user who owns it. In a container, give it that user's uid."
        return Finding(check, Result.FAILED, f"cannot read {path}: {error.strerror}", remedy)
    return Finding(check, Result.OK, str(path))


def check_logs(overview: Overview) -> Iterator[Finding]:
    if overview.reports:
        versions = Counter(report.muse_version or "not stated" for report in overview.reports)
        yield Finding("sessions", Result.OK, f"{len(overview.reports)} found; Muse versions: {_tally(versions)}")
    else:
        remedy = "Start a session with `muse`, or point --logs at the folder that holds `sessions/`."
        yield Finding("sessions", Result.WARNING, "none found", remedy)

    if overview.unknown_records:
        remedy = "They are skipped and counted. If states look wrong, upgrade muse-exporter or report these names."
        yield Finding("records", Result.WARNING, f"unknown types: {_tally(overview.unknown_records)}", remedy)
    elif overview.reports:
        yield Finding("records", Result.OK, "no unknown types")

    if overview.problems:
        detail = f"{len(overview.problems)} unreadable; the first is {overview.problems[0]}"
        remedy = "The rest is still read. `muse-exporter status --all --json` lists them under `problems`."
        yield Finding("lines", Result.WARNING, detail, remedy)


def check_processes(probe: ProcessProbe) -> Finding:
    if probe.can_see:
        return Finding("processes", Result.OK, "visible from here")
    return Finding(
        "processes",
        Result.WARNING,
        "the host's processes cannot be seen, so a crash shows only as silence",
        "Run the exporter outside the container, or on Linux give the container `pid: host`.",
    )


def check_state(settings: Settings) -> Finding:
    """Checks that the state folder is writable and its database opens. A missing one is judged by its parent."""
    folder = settings.state_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(b"a full disk refuses this")
    except OSError as error:
        remedy = "Make it writable for this user, or choose another with --state-dir."
        return Finding("state", Result.FAILED, f"cannot write to {folder}: {error.strerror}", remedy)
    try:
        if connection := connect_if_present(folder):
            connection.close()
    except ExporterError as error:
        remedy = f"Move {FILE_NAME} out of that folder to start afresh, or choose another with --state-dir."
        return Finding("state", Result.FAILED, str(error), remedy)
    return Finding("state", Result.OK, f"{folder} is writable" if nearest == folder else f"{folder} can be created")


def _tally(counts: Mapping[str, int]) -> str:
    return listing([f"{safe.name(name)} ({count})" for name, count in Counter(counts).most_common()], NAMED_AT_MOST)
