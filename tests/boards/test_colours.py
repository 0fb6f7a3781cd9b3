"""A state has one colour, wherever it is shown."""

import re

import pytest

from dashboards.parts.colours import STATES
from muse_exporter.views.terminal.output import _STATE_STYLES
from tests.support.programs import ROOT

STYLES = (ROOT / "exporter" / "muse_exporter" / "web" / "static" / "base.css").read_text()


@pytest.mark.parametrize(
    ("state", "names"),
    [
        ("RUNNING", "blue"),
        ("COMPLETED", "green"),
        ("BLOCKED", "yellow|amber"),
        ("INTERRUPTED", "orange"),
        ("STALE_UNKNOWN", "purple|magenta"),
        ("FAILED", "red"),
    ],
)
def test_boards_pages_and_the_terminal_agree(state, names):
    on_pages = re.search(rf"\.is-{state.lower()}\b[^{{]*{{ --tone: var\(--(\w+)\)", STYLES)[1]
    for colour in (STATES[state], on_pages, _STATE_STYLES[state]):
        assert re.search(f"({names})$", colour)
