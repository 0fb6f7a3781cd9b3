"""The folder that a bundle is written to."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from muse_exporter.errors import ExporterError, UsageError


class PrivateFolder:
    """A new or empty folder that only its owner can read, outside the folders named in `untouchable`."""

    def __init__(self, path: Path, untouchable: Mapping[Path, str]) -> None:
        self.path = Path(os.path.realpath(path))
        for folder, what in untouchable.items():
            if self.path.is_relative_to(os.path.realpath(folder)):
                raise UsageError(
                    f"--bundle: {path} is inside {what}, which recover never changes; choose another folder"
                )
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(self.path.iterdir()):
                raise UsageError(f"--bundle: {path} is not empty, and earlier evidence is never overwritten")
            self.path.chmod(0o700)
        except OSError as error:
            raise UsageError(f"--bundle: {path} cannot be made a folder: {error.strerror}") from error

    def write(self, name: str, pieces: Iterable[str]) -> None:
        """Creates a file. Bytes that were not UTF-8 are written as they came, so that a patch still applies."""
        try:
            descriptor = os.open(self.path / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with open(descriptor, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                file.writelines(pieces)
        except OSError as error:
            raise ExporterError(f"the bundle is incomplete: {self.path / name}: {error.strerror}") from error
