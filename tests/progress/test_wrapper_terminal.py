"""Interactive programs under the wrapper, on a real terminal."""

import os
import select
import sys
import termios

import pytest

from tests.support.exporter import EXECUTABLE, wait_for
from tests.support.programs import program
from tests.support.progress import in_session

TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
CURSES = "import curses; print('got', curses.wrapper(lambda screen: screen.addstr('ready') or screen.getkey()))"


class Terminal:
    def __init__(self):
        self.ours, self.theirs = os.openpty()
        termios.tcsetwinsize(self.ours, (24, 80))
        self.first_modes = self.modes()
        self._shown = b""

    def modes(self):
        return termios.tcgetattr(self.ours)

    def shows(self, text):
        while select.select([self.ours], [], [], 0)[0]:
            self._shown += os.read(self.ours, 4096)
        return text in self._shown

    def type_after(self, text, keys):
        wait_for(lambda: self.shows(text))
        os.write(self.ours, keys)


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    os.close(opened.ours)
    os.close(opened.theirs)


@pytest.fixture
def wrap(spawn, workspace, session_id, terminal):
    def start(*command):
        options = {"cwd": workspace, "env": in_session(session_id) | {"TERM": "xterm", "LESS": ""}}
        wrapper = [EXECUTABLE, "test", "--", *command]
        return spawn(
            sys.executable, "-c", TAKE_TERMINAL, *wrapper, stdin=terminal.theirs, start_new_session=False, **options
        )

    return start


@pytest.mark.parametrize("pager", ["less", "more"])
def test_a_pager_gets_its_keys_and_the_terminal_is_left_as_it_was(wrap, terminal, pager):
    wrapper = wrap("sh", "-c", 'seq 1001 1200 | "$0"', program(pager))
    terminal.type_after(b"1023", b" ")
    terminal.type_after(b"1040", b"q")
    assert (wrapper.wait(30), terminal.modes()) == (0, terminal.first_modes)


def test_a_program_that_sets_modes_on_its_output_and_reads_its_input_gets_single_keys(wrap, terminal):
    wrap(sys.executable, "-c", CURSES)
    terminal.type_after(b"ready", b"x")
    assert wait_for(lambda: terminal.shows(b"got x"))


def test_lines_reach_standard_input_after_a_pager_has_ended(wrap, terminal):
    wrap("sh", "-c", 'seq 1001 1200 | "$0"; echo name?; sleep 0.2; read name; echo "hello $name"', program("less"))
    terminal.type_after(b"1023", b"q")
    terminal.type_after(b"name?", b"Ann\r")
    assert wait_for(lambda: terminal.shows(b"hello Ann"))


def test_the_terminal_is_restored_when_the_command_dies_with_its_modes_set(wrap, terminal):
    wrapper = wrap("sh", "-c", "stty raw <&2; echo ready; head -c 1 <&2; kill -KILL $$")
    terminal.type_after(b"ready", b"x")
    assert (wrapper.wait(30), terminal.modes()) == (-9, terminal.first_modes)
