"""Starts a command, and passes its output and signals on until it ends."""

import errno
import os
import re
import select
import shutil
import signal
import subprocess
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType

from muse_exporter.errors import ExporterError
from muse_exporter.wrapping.keyboard import CHECK_EVERY, Keyboard
from muse_exporter.wrapping.signals import SignalRelay, exit_by_signal
from muse_exporter.wrapping.streams import Stream, open_streams

_NOT_FOUND, _CANNOT_RUN = 127, 126
# More than a pipe can hold, but an end to it if a background process writes on.
_LAST_BYTES = 2 * 2**20


class CannotStartError(ExporterError):
    """The command did not start. The exit code is the one that a shell would give."""

    def __init__(self, program: str, error: OSError) -> None:
        is_missing = error.errno == errno.ENOENT
        super().__init__(f"{program}: {'command not found' if is_missing else error.strerror}")
        self.exit_code = _NOT_FOUND if is_missing else _CANNOT_RUN


class Child:
    """A running command. It forks and handles signals, so make it in the main thread, before any other starts."""

    def __init__(self, arguments: Sequence[str]) -> None:
        _undo_locale_coercion()
        if re.match(r"[A-Za-z_]\w*=", arguments[0]):  # `CI=1 pytest`, as it would be typed without us
            arguments = ["env", *arguments]
        stdout, stderr = open_streams()
        self._streams = dict.fromkeys((stdout, stderr))
        self.signals = SignalRelay()
        self._woken = _wake_on_signals(self._streams)
        try:
            self.process = _start(arguments, stdout.command_end, stderr.command_end)
        except OSError as error:
            self.signals.close()
            raise CannotStartError(arguments[0], error) from error
        self.signals.attach(self.process)
        for stream in self._streams:
            os.close(stream.command_end)

    def relay(
        self, on_output: Callable[[bytes], None] = lambda _: None, on_wait: Callable[[], float | None] = lambda: None
    ) -> None:
        """Passes everything on until the command has ended. `on_wait` returns the seconds until it is due again."""
        while self.process.poll() is None:
            self._relay_once(on_output, on_wait())
        for stream in self._streams:
            _drain(stream, on_output)

    def exit_code(self) -> int:
        """The command's exit code. If a signal killed it, the same one kills this process."""
        self.signals.close()
        if self.process.returncode < 0:
            return exit_by_signal(-self.process.returncode)
        return self.process.returncode or _code_for_lost_output(self._streams)

    def _relay_once(self, on_output: Callable[[bytes], None], timeout: float | None) -> None:
        """Waits for output, a key or a signal, and passes on what has come."""
        keyboards = [stream.keyboard for stream in self._streams if stream.keyboard]
        sources: list[int | Stream | Keyboard] = [self._woken, *filter(Keyboard.follow_modes, keyboards)]
        sources += (stream for stream in self._streams if stream.is_open)
        for source in select.select(sources, [], [], CHECK_EVERY if keyboards else timeout)[0]:
            if isinstance(source, Stream):
                on_output(source.pass_on())
            elif isinstance(source, Keyboard):
                source.pass_on()
            else:
                os.read(self._woken, 512)


def _code_for_lost_output(streams: Collection[Stream]) -> int:
    """The exit code of a command that succeeded, and never learned of a write that failed on its behalf."""
    for stream in streams:
        if stream.write_error:
            return 128 + signal.SIGPIPE if stream.write_error.errno == errno.EPIPE else 1
    return 0


def _undo_locale_coercion() -> None:
    """Restores LC_CTYPE, which Python sets in the C locale and which would change how the command reads text."""
    with suppress(OSError):
        given = dict(entry.partition(b"=")[::2] for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
        if b"LC_CTYPE" in given:
            os.environb[b"LC_CTYPE"] = given[b"LC_CTYPE"]
        else:
            os.environ.pop("LC_CTYPE", None)


def _start(arguments: Sequence[str], stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    try:
        # Descriptors that we were given, such as make's job server, are meant for the command.
        return subprocess.Popen(arguments, stdout=stdout, stderr=stderr, close_fds=False)
    except OSError as error:
        if error.errno != errno.ENOEXEC or arguments[0] == "/bin/sh":
            raise
    script = shutil.which(arguments[0]) or arguments[0]  # has no `#!` line, and a shell would run it itself
    return _start(["/bin/sh", script, *arguments[1:]], stdout, stderr)


def _wake_on_signals(streams: Collection[Stream]) -> int:
    """A descriptor that becomes readable when the command ends."""

    def resize(number: int, frame: FrameType | None) -> None:
        for stream in streams:
            stream.copy_window_size()

    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    signal.signal(signal.SIGWINCH, resize)
    return woken


def _drain(stream: Stream, on_output: Callable[[bytes], None]) -> None:
    drained = 0
    while stream.is_open and drained < _LAST_BYTES and (chunk := stream.pass_on()):
        on_output(chunk)
        drained += len(chunk)
    stream.detach()
