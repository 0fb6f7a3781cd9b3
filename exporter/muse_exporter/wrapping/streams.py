"""Passes a command's output on unchanged, through a pipe or a terminal to match where it goes."""

import errno
import os
import select
import subprocess
import termios
import tty
from contextlib import suppress

from muse_exporter.wrapping.keyboard import Keyboard

_STDOUT, _STDERR = 1, 2
_CHUNK = 2**16


class Stream:
    """Carries the command's output from `command_end` to our descriptor `target`."""

    def __init__(self, target: int) -> None:
        self.is_open = True
        self.write_error: OSError | None = None
        self._target = target
        self._source, self.command_end = self._open_terminal() or os.pipe()
        self.keyboard = Keyboard(target, self._source) if os.isatty(self.command_end) else None
        os.set_blocking(self._source, False)
        self.copy_window_size()

    def fileno(self) -> int:
        return self._source

    def copy_window_size(self) -> None:
        if self.is_open:
            with suppress(termios.error):
                termios.tcsetwinsize(self._source, termios.tcgetwinsize(self._target))

    def pass_on(self) -> bytes:
        """Copies the output that is waiting, if any, and returns it."""
        try:
            chunk = os.read(self._source, _CHUNK)
        except BlockingIOError:
            return b""
        except OSError:  # how a terminal says that its other end has closed
            chunk = b""
        if not chunk or not self._write(chunk):
            # If our reader has left, closing tells the command so, as a closed pipe would have.
            self.is_open = False
            self._release_keyboard()
            os.close(self._source)
        return chunk

    def detach(self) -> None:
        """Leaves the stream to `cat`, so that a background process keeps its output after this one exits."""
        self._release_keyboard()
        if self.is_open:
            os.set_blocking(self._source, True)
            with suppress(OSError):
                subprocess.Popen(["cat"], stdin=self._source, stdout=self._target, stderr=subprocess.DEVNULL)

    def _release_keyboard(self) -> None:
        if self.keyboard:
            self.keyboard.restore_modes()
            self.keyboard = None

    def _open_terminal(self) -> tuple[int, int] | None:
        try:
            attributes = termios.tcgetattr(self._target)
            ours, theirs = os.openpty()
        except (termios.error, OSError):
            return None
        attributes[tty.OFLAG] &= ~termios.OPOST  # or both terminals would add a carriage return
        termios.tcsetattr(theirs, termios.TCSANOW, attributes)
        return ours, theirs

    def _write(self, chunk: bytes) -> bool:
        rest = memoryview(chunk)
        while rest:
            try:
                rest = rest[os.write(self._target, rest) :]
            except BlockingIOError:
                select.select([], [self._target], [])
            except OSError as error:
                self.write_error = error
                if error.errno != errno.EPIPE:
                    with suppress(OSError):
                        os.write(_STDERR, f"muse-exporter: cannot pass output on: {error.strerror}\n".encode())
                return False
        return True


def open_streams() -> tuple[Stream, Stream]:
    """Opens the streams for stdout and stderr. Where both go to one place they share one, which keeps their order."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # closed, and a pipe of ours must not take its number
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    stdout = Stream(_STDOUT)
    return stdout, stdout if os.path.sameopenfile(_STDOUT, _STDERR) else Stream(_STDERR)
