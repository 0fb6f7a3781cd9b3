"""The file that the agent holds a lock on while it has a session open. We read it and never lock it."""

import json
from pathlib import Path
from typing import NamedTuple

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.stamp import Stamp
from muse_exporter.probes.files import read_regular

_MAX_BYTES = 4096


class LockFile(NamedTuple):
    """A session's lock file, and the process and host that it names."""

    path: str
    stamp: Stamp
    readable: bool = False
    pid: int | None = None
    """Only a hint: pids are reused, and a container numbers its own."""
    host: str | None = None

    def names_host(self, host: str) -> bool:
        """`build-2` and `build-2.example.org` are one host; two full names must match in full."""
        if self.host is None:
            return False
        named, ours = (name.lower().removesuffix(".local") for name in (self.host, host))
        return named == ours or named == ours.partition(".")[0] or named.partition(".")[0] == ours


def read_lock_file(path: str, found: Stamp) -> LockFile:
    try:
        data = read_regular(Path(path).parent, AGENT.store.lock_name, _MAX_BYTES)
    except OSError:
        return LockFile(path, found)
    body = data.decode(json.detect_encoding(data), "replace")
    return LockFile(path, found, True, *AGENT.store.lock_owner(body))
