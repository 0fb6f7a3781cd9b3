"""What `stat` says about a file."""

import os
from typing import NamedTuple

_CLOCK_SLACK = 5.0


class Stamp(NamedTuple):
    """Differs whenever a file is written or replaced."""

    device: int = 0
    inode: int = 0
    size: int = 0
    modified_at: float = 0.0
    changed_at: float = 0.0
    """Unlike the mtime it cannot be set, so nothing in the file was written later."""

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime, status.st_ctime)

    @classmethod
    def of_log(cls, status: os.stat_result) -> "Stamp":
        """Caps the mtime at the ctime, since a log's mtime dates the records that have no time of their own."""
        modified_at = min(status.st_mtime, status.st_ctime)
        return cls(status.st_dev, status.st_ino, status.st_size, modified_at, status.st_ctime)

    def written_at(self, now: float) -> float:
        """The mtime, unless it is in the future, where it would pass for a heartbeat for ever."""
        return self.modified_at if self.modified_at <= now + _CLOCK_SLACK else min(self.changed_at, now)
