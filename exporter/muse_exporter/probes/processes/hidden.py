"""Matches a process whose environment is hidden to a logged command, by its folder, start time and command line.

macOS hides the environment of Apple's own programs, such as /bin/sh. AppArmor hides every one, and the folder too.
"""

import math
import os
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

import psutil

from muse_exporter.model.steps import Call
from muse_exporter.probes.processes.psutil_errors import ask
from muse_exporter.shell import parsing
from muse_exporter.shell.recognition import program_of
from muse_exporter.shell.wrappers import unwrap

_LAUNCH_TIME = 30.0
_SHELLS = frozenset({"bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"})


class LoggedCommand(NamedTuple):
    """What the log says about a command, which is enough to recognise its processes."""

    call_id: str
    line: str = ""
    folders: tuple[str, ...] = ()
    """Its workspace, and the folder that it was started in."""
    began_at: float = math.inf
    until: float = math.inf
    """The last moment at which it could have started a process."""

    @classmethod
    def of(cls, call: Call, workspace: Path | None, until: float = math.inf) -> "LoggedCommand":
        folders = (str(workspace), str(workspace / (call.arguments.workdir or ""))) if workspace else ()
        return cls(call.call_id, call.arguments.command or "", folders, call.began_at or math.inf, until)


class HiddenProcess(NamedTuple):
    """What can be seen of a process without its environment. Empty fields are hidden too."""

    started_at: float
    words: tuple[str, ...]
    folder: str
    is_a_persons: bool
    """It is a shell's prompt, or was typed at one."""
    is_orphan: bool

    @classmethod
    def of(cls, process: psutil.Process) -> "HiddenProcess":
        words = tuple(ask(process.cmdline) or [])
        parent = ask(process.parent)
        parents_words = tuple(ask(parent.cmdline) or []) if parent else ()
        # A user's own systemd adopts orphans, as process 1 does.
        is_orphan = parent is None or parent.pid == 1 or ask(parent.name) == "systemd"
        is_a_persons = _is_prompt(words) or (_is_prompt(parents_words) and not is_orphan)
        return cls(process.create_time(), words, ask(process.cwd) or "", is_a_persons, is_orphan)

    def runs(self, command: LoggedCommand) -> bool:
        """Whether it is the command's shell, or one of the programs that the command line names."""
        return self.could_belong_to(command) and (
            self._is_shell_of(command) or any(map(self._is_program, _programs(command.line)))
        )

    def could_belong_to(self, command: LoggedCommand) -> bool:
        """Whether its time and place fit a command that began before it, whatever it runs."""
        if self.is_a_persons or self.started_at > command.until:
            return False
        began_with_it = self.started_at <= command.began_at + _LAUNCH_TIME
        if not (self.folder and command.folders):
            return began_with_it or self.is_orphan
        if any(_is_inside(self.folder, folder) for folder in command.folders):
            return True
        changes_folder = any(words[0] in ("cd", "pushd") for words in _programs(command.line))
        return changes_folder and (self.is_orphan or (began_with_it and self._is_shell_of(command)))

    def _is_shell_of(self, command: LoggedCommand) -> bool:
        line = command.line.strip()
        return bool(line and self.words) and is_shell(self.words[0]) and any(line in word for word in self.words[1:])

    def _is_program(self, words: tuple[str, ...]) -> bool:
        """A script's process has its interpreter in front."""
        ours = self.words[-len(words) :]
        return bool(ours) and program_of(ours[0]) == program_of(words[0]) and ours[1:] == words[1:]


@lru_cache(maxsize=256)
def _programs(line: str) -> tuple[tuple[str, ...], ...]:
    """Lists the words of each simple command, with and without a wrapper such as `nohup`."""
    calls = parsing.parse(line).calls
    wrapped = (unwrap(program_of(call.words[0]), call) for call in calls)
    return tuple(call.words for call in (*calls, *(each.call for each in wrapped if each)) if call.words)


def is_shell(word: str) -> bool:
    """Whether a process's first word names a shell. A login shell's starts with a dash."""
    return program_of(word).removeprefix("-") in _SHELLS


def _is_prompt(words: tuple[str, ...]) -> bool:
    """Whether a shell was given neither a script nor a command."""
    return bool(words) and is_shell(words[0]) and all(word.startswith("-") for word in words[1:])


def _is_inside(path: str, folder: str) -> bool:
    return "\0" not in folder and PurePath(path).is_relative_to(os.path.realpath(folder))
