"""Reads a workspace's branch and head, and runs read-only git commands safely."""

from muse_exporter.probes.git.head import GitWatcher, read_git
from muse_exporter.probes.git.run import GitError, run_git

__all__ = ["GitError", "GitWatcher", "read_git", "run_git"]
