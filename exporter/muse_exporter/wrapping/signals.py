"""Gets each signal to the command exactly once.

The command stays in our process group, so that job control and a kill of the whole group reach it. A signal sent to
the group, such as Ctrl-C, must then not be passed on: most runners skip their clean-up when they get a second one.
"""

import os
import resource
import signal
import subprocess
import time
from contextlib import suppress
from types import FrameType
from typing import NoReturn

_PASSED_ON = (
    signal.SIGHUP,
    signal.SIGINT,
    signal.SIGQUIT,
    signal.SIGTERM,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGALRM,
)
_GUARD = b"\0"  # no signal has this number
_PID_BYTES = 4


class SignalRelay:
    """Passes on the signals that were sent to this process alone, and not to its whole group."""

    def __init__(self) -> None:
        self.signalled_at: float | None = None
        """When the first signal came that asks a program to end."""
        self._command: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []
        # An ignored signal, as under nohup, stays ignored for the command.
        numbers = [number for number in _PASSED_ON if signal.getsignal(number) is not signal.SIG_IGN]
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
        self._sentinel = _Sentinel()
        for number in numbers:
            signal.signal(number, self._on_signal)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def attach(self, command: subprocess.Popen[bytes]) -> None:
        self._command = command
        self._sentinel.guard(command.pid)
        for number in self._early:
            command.send_signal(number)

    def close(self) -> None:
        self._sentinel.dismiss()

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if number not in (signal.SIGUSR1, signal.SIGUSR2):
            self.signalled_at = self.signalled_at or time.time()
        reached_the_group = self._sentinel.got(number)
        if self._command is None:
            self._early.append(number)
        elif not reached_the_group or not _is_in_our_group(self._command.pid):
            with suppress(OSError):
                self._command.send_signal(number)


class _Sentinel:
    """An idle child in our process group. A signal that it also got was sent to the group, which nothing else tells."""

    def __init__(self) -> None:
        questions, self._ask = os.pipe()
        self._hear, answers = os.pipe()
        try:
            self._pid: int | None = os.fork()
        except OSError:
            self._pid = None
        if self._pid == 0:
            _run_sentinel(questions, answers)
        os.close(questions)
        os.close(answers)

    def guard(self, command_pid: int) -> None:
        """Has the sentinel kill the command if this process dies, since SIGKILL cannot be caught and passed on."""
        with suppress(OSError):
            os.write(self._ask, _GUARD + command_pid.to_bytes(_PID_BYTES))

    def got(self, number: int) -> bool:
        try:
            return self._pid is not None and os.write(self._ask, bytes([number])) > 0 and os.read(self._hear, 1) == b"y"
        except OSError:
            return False

    def dismiss(self) -> None:
        pid, self._pid = self._pid, None
        if pid:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _run_sentinel(questions: int, answers: int) -> NoReturn:
    """Answers whether each signal that it is asked about has arrived. They are blocked, so they stay pending."""
    try:
        # A pipe that stayed open here would hide from the command that its reader has left.
        for descriptor in {*map(int, os.listdir("/dev/fd"))} - {questions, answers}:
            with suppress(OSError):
                os.close(descriptor)
        command_pid = None
        while question := os.read(questions, 1):
            if question == _GUARD:
                command_pid = int.from_bytes(os.read(questions, _PID_BYTES))
                continue
            is_pending = question[0] in signal.sigpending()
            if is_pending:
                signal.sigwait([question[0]])
            os.write(answers, b"y" if is_pending else b"n")
        if command_pid and _is_in_our_group(command_pid):
            os.kill(command_pid, signal.SIGKILL)
    finally:
        os._exit(0)


def _is_in_our_group(pid: int) -> bool:
    try:
        return os.getpgid(pid) == os.getpgrp()
    except OSError:
        return False


def exit_by_signal(number: int) -> int:
    """Ends us as the command ended, since a shell treats death by a signal unlike any exit code."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the command's
    with suppress(OSError, ValueError):  # SIGKILL has no handler to reset
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    return 128 + number
