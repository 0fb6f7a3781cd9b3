"""Runs git in a repository that an agent controls: it changes nothing, and runs nothing that the repository names."""

import os
import selectors
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from muse_exporter.errors import ExporterError

TIMEOUT = 10.0
MAX_OUTPUT_BYTES = 16 * 2**20

# Looking for changes inside a submodule would run git there, with filters of its own.
_SKIP_SUBMODULE_FILES = "--ignore-submodules=dirty"
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", _SKIP_SUBMODULE_FILES)
_SUBCOMMANDS: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("cat-file", "check-ignore", "for-each-ref", "ls-files", "ls-tree", "merge-base"), ()),
    **dict.fromkeys(("rev-list", "rev-parse", "show-ref", "symbolic-ref"), ()),
    **dict.fromkeys(("diff", "diff-files", "diff-index", "diff-tree", "log", "show"), _PLAIN_DIFF),
    "config": ("--local", "--get"),
    "status": (_SKIP_SUBMODULE_FILES,),
}
_NEVER_READ_FILES = {"config", "for-each-ref", "ls-tree", "merge-base", "rev-parse", "show-ref", "symbolic-ref"}
_SETTINGS = (
    "color.ui=false",
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.splitIndex=false",
    "diff.submodule=short",
    "gpg.program=false",
    "gpg.ssh.program=false",
    "gpg.x509.program=false",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "status.submoduleSummary=false",
)
_DRIVER_SWITCHES = {"filter": ("clean=", "smudge=", "process=", "required=false"), "hook": ("enabled=false",)}
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",  # stops a lazy fetch in a git too old for the next variable
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_INHERITED = ("GIT_CONFIG_", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")


class GitError(ExporterError):
    """Git gave no answer, and the message says why."""


def run_git(workspace: Path | str, *arguments: str, timeout: float = TIMEOUT, limit: int = MAX_OUTPUT_BYTES) -> bytes:
    """Runs a subcommand that only reads, and returns its output."""
    subcommand, *rest = arguments
    if subcommand not in _SUBCOMMANDS:
        raise GitError(f"git {subcommand} is not known to be read-only")
    git = _Git(workspace, timeout, limit)
    run = git.run_on_copy_of_index if subcommand == "diff" else git.run
    try:
        if subcommand not in _NEVER_READ_FILES:
            git.switch_off_drivers()
        return run(subcommand, *_SUBCOMMANDS[subcommand], *rest)
    except OSError as error:
        raise GitError(f"git {subcommand} could not run: {error.strerror}") from error


def ask_git(workspace: Path | str, *arguments: str) -> str:
    """Runs a quick subcommand, and returns its output as text without the last newline."""
    return os.fsdecode(run_git(workspace, *arguments, timeout=5)).removesuffix("\n")


class _Git:
    """Runs the git commands that one `run_git` needs, within one time limit."""

    def __init__(self, workspace: Path | str, timeout: float, limit: int) -> None:
        self._workspace = workspace
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._limit = limit
        self._settings = list(_SETTINGS)
        self._environment = {
            name: value for name, value in os.environ.items() if name.startswith(_INHERITED) or name[:4] != "GIT_"
        } | _ENVIRONMENT

    def switch_off_drivers(self) -> None:
        """Turns off each filter and configured hook by its name, since git has no one switch for them."""
        keys = os.fsdecode(self._run(["config", "--list", "--name-only", "-z"], MAX_OUTPUT_BYTES)).split("\0")
        for driver in sorted({key.rpartition(".")[0] for key in keys}):
            section, dot, name = driver.partition(".")
            if dot and section in _DRIVER_SWITCHES:
                if "=" in name:
                    raise GitError(f"the repository has a {section} with `=` in its name, which cannot be turned off")
                self._settings += [f"{driver}.{switch}" for switch in _DRIVER_SWITCHES[section]]

    def run_on_copy_of_index(self, *arguments: str) -> bytes:
        """Runs with a temporary index, since `git diff` rewrites the real one even when optional locks are off."""
        index = os.fsdecode(self._run(["rev-parse", "--git-path", "index"], MAX_OUTPUT_BYTES)).removesuffix("\n")
        with tempfile.TemporaryDirectory(prefix="muse-exporter-") as scratch:
            copy = self._environment["GIT_INDEX_FILE"] = os.path.join(scratch, "index")
            if (original := Path(self._workspace, index)).is_file():
                shutil.copy2(original, copy)
            return self.run(*arguments)

    def run(self, *arguments: str) -> bytes:
        return self._run(arguments, self._limit)

    def _run(self, arguments: Sequence[str], limit: int) -> bytes:
        name = f"git {arguments[0]}"
        with self._start(arguments) as process:
            try:
                output, errors = self._collect(process, name, limit)
                process.wait(max(0, self._deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                raise GitError(f"{name} took longer than {self._timeout:g} s") from None
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            cause = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise GitError(f"{name} failed: {cause or f'exit code {process.returncode}'}")
        return output

    def _start(self, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
        settings = [word for setting in self._settings for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", "--no-pager", "-C", self._workspace, *settings, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitError("git is not installed") from None
        except (OSError, ValueError) as error:
            raise GitError(f"git could not start: {error}") from error

    def _collect(self, process: subprocess.Popen[bytes], name: str, limit: int) -> tuple[bytes, bytes]:
        output, errors = bytearray(), bytearray()
        with selectors.DefaultSelector() as selector:
            for pipe, buffer in ((process.stdout, output), (process.stderr, errors)):
                assert pipe is not None
                selector.register(pipe, selectors.EVENT_READ, buffer)
            while selector.get_map():
                if (remaining := self._deadline - time.monotonic()) <= 0:
                    raise subprocess.TimeoutExpired(name, self._timeout)
                for key, _ in selector.select(remaining):
                    if chunk := os.read(key.fd, 2**16):
                        key.data.extend(chunk)
                    else:
                        selector.unregister(key.fileobj)
                del errors[:-4096]
                if len(output) > limit:
                    raise GitError(f"{name} printed more than the limit of {limit:,} bytes")
        return bytes(output), bytes(errors)
