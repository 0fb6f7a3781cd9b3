"""Runs the test command, and passes its output and signals on until it ends."""

import errno
import os
import re
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType

from muse_exporter.progress.test_wrapper.keyboard import CHECK_EVERY, Keyboard
from muse_exporter.progress.test_wrapper.reporter import ProgressReporter
from muse_exporter.progress.test_wrapper.signals import SignalRelay, exit_by_signal
from muse_exporter.progress.test_wrapper.streams import Stream, open_streams

_NOT_FOUND, _CANNOT_RUN = 127, 126
# `timeout` exits 124, and a shell between us and the runner reports its death as 128 and the signal's number.
_STOPPED_FROM_OUTSIDE = (124, *(128 + each for each in (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)))
# More than a pipe can hold, but an end to it if a background process writes on.
_LAST_BYTES = 2 * 2**20


def run_tests(arguments: Sequence[str], reporter: ProgressReporter, warn: Callable[[str], None]) -> int:
    """Runs the command and returns its exit code. If a signal killed it, the same one kills this process."""
    _undo_locale_coercion()
    if re.match(r"[A-Za-z_]\w*=", arguments[0]):  # `CI=1 pytest`, as it would be typed without us
        arguments = ["env", *arguments]
    stdout, stderr = open_streams()
    streams = dict.fromkeys((stdout, stderr))
    signals = SignalRelay()
    woken = _wake_on_signals(streams)
    try:
        command = _start(arguments, stdout.command_end, stderr.command_end)
    except OSError as error:
        signals.close()
        missing = error.errno == errno.ENOENT
        warn(f"{arguments[0]}: {'command not found' if missing else error.strerror}")
        return _NOT_FOUND if missing else _CANNOT_RUN
    signals.attach(command)
    for stream in streams:
        os.close(stream.command_end)
    reporter.start(time.time())
    while command.poll() is None:
        _relay_once(streams, woken, reporter)
    for stream in streams:
        _drain(stream, reporter)
    was_killed = command.returncode < 0 or command.returncode in _STOPPED_FROM_OUTSIDE
    reporter.finish(time.time(), by_itself=not (was_killed or signals.was_signalled))
    signals.close()
    if command.returncode < 0:
        return exit_by_signal(-command.returncode)
    return command.returncode or _code_for_lost_output(streams)


def _relay_once(streams: Collection[Stream], woken: int, reporter: ProgressReporter) -> None:
    """Waits for output, a key or a signal, and passes on what has come."""
    keyboards = [stream.keyboard for stream in streams if stream.keyboard]
    timeout = reporter.flush_if_due(time.time())
    sources: list[int | Stream | Keyboard] = [woken, *filter(Keyboard.follow_modes, keyboards)]
    sources += (stream for stream in streams if stream.is_open)
    for source in select.select(sources, [], [], CHECK_EVERY if keyboards else timeout)[0]:
        if isinstance(source, Stream):
            reporter.feed(source.pass_on(), time.time())
        elif isinstance(source, Keyboard):
            source.pass_on()
        else:
            os.read(woken, 512)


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


def _drain(stream: Stream, reporter: ProgressReporter) -> None:
    drained = 0
    while stream.is_open and drained < _LAST_BYTES and (chunk := stream.pass_on()):
        reporter.feed(chunk, time.time())
        drained += len(chunk)
    stream.detach()
