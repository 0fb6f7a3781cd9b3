"""Gets keys to a program that treats its output as the keyboard, as pagers do."""

import os
import select
import termios
import time
import tty
from contextlib import suppress
from typing import Any

CHECK_EVERY = 0.1
"""Nothing reports that a terminal's modes have changed, so they are looked at this often."""

_TIME_FOR_OTHER_READERS = 0.02


class Keyboard:
    """Follows the modes that the command sets on its own terminal, and passes keys on while it asks for single ones."""

    def __init__(self, real: int, commands: int) -> None:
        self._real, self._commands = real, commands
        self._first_modes = termios.tcgetattr(commands)
        self._to_restore: list[Any] | None = None

    def fileno(self) -> int:
        return self._real

    def follow_modes(self) -> bool:
        """Sets the real terminal as the command has set its own. Returns whether keys are to be passed on."""
        with suppress(termios.error):
            wanted = termios.tcgetattr(self._commands)
            if wanted != self._first_modes and not wanted[tty.LFLAG] & termios.ICANON:
                current = termios.tcgetattr(self._real)
                self._to_restore = self._to_restore or current
                wanted[tty.OFLAG] = current[tty.OFLAG]
                if wanted != current:
                    termios.tcsetattr(self._real, termios.TCSANOW, wanted)
                return True
        self.restore_modes()
        return False

    def pass_on(self) -> None:
        """Copies the keys that nobody else takes: curses sets modes on its output, but reads standard input."""
        time.sleep(_TIME_FOR_OTHER_READERS)
        with suppress(OSError):
            if self.follow_modes() and select.select([self._real], [], [], 0)[0]:
                os.write(self._commands, os.read(self._real, 1024))

    def restore_modes(self) -> None:
        modes, self._to_restore = self._to_restore, None
        if modes:
            with suppress(termios.error):
                termios.tcsetattr(self._real, termios.TCSANOW, modes)
