"""Finds the parts of a command line that run git in the workspace's own repository."""

import os
from pathlib import Path
from typing import NamedTuple

from muse_exporter.model.steps import Call
from muse_exporter.recovery.workspace.working_tree import working_tree_of
from muse_exporter.shell import parsing
from muse_exporter.shell.arguments import Arguments
from muse_exporter.shell.recognition import program_of, recognise


class GitCall(NamedTuple):
    """One run of git."""

    arguments: Arguments
    invocation: parsing.Invocation


def git_calls(call: Call, verb: str, workspace: Path) -> list[GitCall]:
    """Lists the runs of `git VERB`. Empty if one of them may be in another repository."""
    folder = workspace / (call.arguments.workdir or "")
    found = []
    for invocation in parsing.parse(call.arguments.command or "").calls:
        program = program_of(invocation.words[0])
        if program in ("cd", "pushd", "popd"):
            folder /= invocation.words[-1] if invocation.words[1:] else "~"
        elif program == "git" and (git := recognise(program, invocation)).phrase[1:2] == (verb,):
            is_redirected = git.arguments.has(("--git-dir",)) or "GIT_DIR=" in " ".join(invocation.environment)
            place = folder.joinpath(*git.arguments.values("-C"))
            if is_redirected or not _is_in_repository(place, workspace):
                return []
            found.append(GitCall(git.arguments, invocation))
    return found


def _is_in_repository(folder: Path, workspace: Path) -> bool:
    """A folder that only a shell could work out, such as `~` or `$OTHER`, does not exist."""
    return os.path.isdir(folder) and working_tree_of(folder) == working_tree_of(workspace)
