"""Copies the stack's files into a folder, and keeps those that the user has changed there."""

import hashlib
import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from muse_exporter.bundle import BUNDLE, PACKAGE, bundle_root
from muse_exporter.errors import ExporterError

MANIFEST = ".muse-exporter-stack.json"
"""The digest of each file as it was written, by which an upgrade tells its own files from the user's edits."""

_SOURCE = "exporter/muse_exporter"


def stack_files() -> dict[str, Path]:
    """The files to copy, by name in the stack folder, which mirrors the repository so both use one compose file."""
    root = bundle_root()
    try:
        project = tomllib.loads((root / "pyproject.toml").read_text())
        bundled = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    except (FileNotFoundError, KeyError) as error:
        raise ExporterError(
            "this installation has no stack files; install it again from a wheel or with git"
        ) from error
    files = {file.relative_to(root).as_posix(): file for name in bundled for file in _files_in(root / name)}
    return files | {f"{_SOURCE}/{file.relative_to(PACKAGE).as_posix()}": file for file in _files_in(PACKAGE)}


def write_stack(folder: Path, files: Mapping[str, Path], *, force: bool = False) -> list[str]:
    """Copies `files` into `folder`. Returns the names of those that the user had changed, which were kept."""
    written = _read_manifest(folder)
    digests, kept = {}, []
    for name, source in files.items():
        target, content = folder / name, source.read_bytes()
        digests[name] = _digest(content)
        present = _digest(target.read_bytes()) if target.exists() else None
        if present == digests[name]:
            continue
        if present not in (None, written.get(name)):
            if force:
                target.rename(_unused_backup(target))
            else:
                kept.append(name)
                target = target.with_name(f"{target.name}.new")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    _remove_retired(folder, {name: digest for name, digest in written.items() if name not in files})
    (folder / MANIFEST).write_text(json.dumps(digests, indent=1, sort_keys=True) + "\n")
    return kept


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if child.name not in ("__pycache__", BUNDLE):
            yield from _files_in(child)


def _read_manifest(folder: Path) -> dict[str, str]:
    """The digests of the files last written. Without them, every file that differs counts as the user's."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _remove_retired(folder: Path, retired: Mapping[str, str]) -> None:
    """Deletes unchanged files that only an earlier version had, since a rule file or module would still be loaded."""
    for name, digest in retired.items():
        file = folder / name
        if file.resolve().is_relative_to(folder.resolve()) and file.is_file() and _digest(file.read_bytes()) == digest:
            file.unlink()


def _unused_backup(file: Path) -> Path:
    backup = file.with_name(f"{file.name}.bak")
    return _unused_backup(backup) if backup.exists() else backup


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
