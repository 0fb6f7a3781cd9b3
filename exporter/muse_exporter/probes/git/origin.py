"""What a repository records of its remote `origin`, read without contacting it. Each function may raise GitError."""

from typing import NamedTuple

from muse_exporter.probes.git.run import ask_git

_TRACKING = "refs/remotes/origin/"
_CI_CONFIGURATION = (".github/workflows", ".gitea/workflows", ".circleci", ".buildkite", ".travis.yml", "Jenkinsfile")


class Push(NamedTuple):
    """`origin` accepted `sha` for `branch`."""

    at: float
    sha: str
    branch: str | None


def origin_url(workspace: str) -> str:
    return ask_git(workspace, "config", "remote.origin.url").strip()


def tracked_branches(workspace: str) -> dict[str, str]:
    """The commit at which each of `origin`'s branches was last seen."""
    lines = ask_git(workspace, "for-each-ref", "--format=%(refname) %(objectname)", _TRACKING).split("\n")
    return {ref.removeprefix(_TRACKING): sha for ref, _, sha in (line.partition(" ") for line in lines if line)}


def local_branches(workspace: str) -> list[Push]:
    """What a push of each local branch would send, dated by its last commit."""
    form = "--format=%(committerdate:unix) %(objectname) %(refname:lstrip=2)"
    rows = (line.split(" ", 2) for line in ask_git(workspace, "for-each-ref", form, "refs/heads/").split("\n") if line)
    return [Push(float(at or 0), sha, branch) for at, sha, branch in rows]


def pushes_to(workspace: str, branch: str) -> list[Push]:
    """The latest pushes to a tracked branch, from its reflog."""
    walk = ("--walk-reflogs", "--grep-reflog=^update by push", "--max-count=100", "--date=unix", "--format=%H %gd")
    entries = (line.partition(" ") for line in ask_git(workspace, "log", *walk, _TRACKING + branch, "--").split("\n"))
    return [Push(float(selector.rpartition("{")[2].rstrip("}")), sha, branch) for sha, _, selector in entries if sha]


def configures_ci(workspace: str, sha: str) -> bool:
    """Whether a commit has the configuration of a well-known CI service."""
    return bool(ask_git(workspace, "ls-tree", "--full-tree", sha, "--", *_CI_CONFIGURATION))
