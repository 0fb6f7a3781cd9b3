"""Decides whether a lock's holder could be seen from here, despite containers, VMs and network file systems."""

import os
import re
import socket
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

import psutil

from muse_exporter.probes.processes.lock_file import LockFile
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS

_HOST_PID_NAMESPACE = "pid:[4026531836]"  # the kernel's PROC_PID_INIT_INO
_LOCAL_FILE_SYSTEMS = frozenset(
    {"apfs", "bcachefs", "btrfs", "ecryptfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "hfs", "jfs", "nilfs2"}
    | {"ntfs3", "overlay", "ramfs", "reiserfs", "rootfs", "tmpfs", "vfat", "xfs", "zfs"}
)
_NETWORK_FILE_SYSTEMS = frozenset({"ceph", "cifs", "lustre", "nfs", "nfs4", "smb3", "smbfs"})
_OCTAL_ESCAPE = re.compile(r"\\([0-7]{3})")


class Mount(NamedTuple):
    """A mounted file system, as far as it decides whether its locks are visible."""

    point: str = "/"
    file_system: str = ""
    device: int = -1
    read_only: bool = False


class Visibility:
    """Knows this process's pid namespace and mounts. A missing holder means something only if it would have shown."""

    def __init__(self, host: str, proc: Path) -> None:
        self._host = host
        self._proc = proc
        self._mounts: dict[int, Mount] = {}
        try:
            self.sees_all_pids = os.readlink(proc / "self/ns/pid") == _HOST_PID_NAMESPACE
        except OSError:
            self.sees_all_pids = True  # a system without pid namespaces

    def host_of(self, lock: LockFile) -> str | None:
        """The host that the lock names. This machine goes by the name that the user gave it."""
        return self._host if self._names_this_host(lock) else lock.host

    def _names_this_host(self, lock: LockFile) -> bool:
        return lock.names_host(self._host) or lock.names_host(socket.gethostname())

    def would_see_holder(self, lock: LockFile) -> bool:
        named_here = self._names_this_host(lock)
        if not lock.readable or (lock.host and not named_here):
            return False
        mount = self.mount_of(lock.path, lock.stamp.device)
        if not self.sees_all_pids:
            return self._was_written_in_this_container(lock, mount)
        # Any other kind, such as a folder shared with Docker Desktop's VM, hides the locks taken on its far side.
        return mount.file_system in _LOCAL_FILE_SYSTEMS or (named_here and mount.file_system in _NETWORK_FILE_SYSTEMS)

    def is_shared_with_a_vm(self, lock: LockFile) -> bool:
        kind = self.mount_of(lock.path, lock.stamp.device).file_system
        return kind not in _LOCAL_FILE_SYSTEMS and kind not in _NETWORK_FILE_SYSTEMS

    def mount_of(self, path: str, device: int) -> Mount:
        if device not in self._mounts:
            real = PurePath(os.path.realpath(path))
            above = [mount for mount in reversed(self._read_mounts()) if real.is_relative_to(mount.point)]
            self._mounts[device] = max(above, key=lambda mount: len(mount.point), default=Mount())
        return self._mounts[device]

    def _was_written_in_this_container(self, lock: LockFile, mount: Mount) -> bool:
        """Checks the lock's pid and age too, since a container can be given its host's name."""
        if lock.pid is None or mount.read_only or (lock.host and not lock.names_host(socket.gethostname())):
            return False
        try:
            newest_pid = int((self._proc / "loadavg").read_text().split()[-1])
            return lock.pid <= newest_pid and lock.stamp.changed_at >= psutil.Process(1).create_time()
        except (ValueError, IndexError, *PSUTIL_ERRORS):
            return False

    def _read_mounts(self) -> list[Mount]:
        with suppress(OSError, ValueError, IndexError):
            return [
                _parse_mount(line)
                for line in os.fsdecode((self._proc / "self/mountinfo").read_bytes()).split("\n")[:-1]
            ]
        with suppress(*PSUTIL_ERRORS):
            return [Mount(partition.mountpoint, partition.fstype) for partition in psutil.disk_partitions(all=True)]
        return []


def _parse_mount(line: str) -> Mount:
    mount, _, source = line.partition(" - ")
    _, _, device, _, point, options, *_ = mount.split(" ")
    major, minor = map(int, device.split(":"))
    point = _OCTAL_ESCAPE.sub(lambda escape: chr(int(escape[1], 8)), point)
    return Mount(point, source.split(" ")[0], os.makedev(major, minor), "ro" in options.split(","))
