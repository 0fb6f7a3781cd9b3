"""Git, as evidence that arrives late: the branch, the head and when it was committed."""

from muse_exporter.probes.git.head import GitWatcher, read_git
from muse_exporter.probes.git.run import GitError, run_git

__all__ = ["GitError", "GitWatcher", "read_git", "run_git"]
