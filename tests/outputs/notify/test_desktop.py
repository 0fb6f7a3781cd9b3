import html
import json
import sys

import pytest

from muse_exporter.model import alerts
from muse_exporter.outputs.delivery.reply import Verdict
from muse_exporter.outputs.notify.routes import default_channels
from tests.support.channels import AWKWARD_TEXT, channel, notice, private_desktop
from tests.support.exporter import wait_for
from tests.support.sessions import begin


@pytest.fixture
def dunstctl(tmp_path, monkeypatch):
    with private_desktop(tmp_path, monkeypatch) as control:
        yield control


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes a script the only program on PATH. Returns a function that reads the arguments of its latest call."""

    def install(name, before=""):
        (tmp_path / name).write_text(f"#!/bin/sh\n{before}\nprintf '%s\\0' \"$@\" >{tmp_path}/arguments\n")
        (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        return lambda: (tmp_path / "arguments").read_text().split("\0")[:-1]

    return install


def test_a_notice_is_replaced_and_withdrawn_and_its_text_stays_text(dunstctl):
    desktop = channel("desktop://")
    assert [url.scheme for url in default_channels()] == ["desktop"]
    assert desktop.check().verdict is Verdict.ACCEPTED

    desktop.send(notice(text="It has waited 1m."))
    desktop.send(notice(kind=alerts.BLOCKED_OVERDUE, title="--help: past the deadline"))
    assert dunstctl("count", "displayed") == "1"
    desktop.send(notice("resolved"))
    assert dunstctl("count", "displayed") == "0"

    ((shown,),) = json.loads(dunstctl("history"))["data"]
    assert shown["summary"]["data"] == "--help: past the deadline"
    assert shown["body"]["data"] == html.escape(AWKWARD_TEXT, quote=False)


def test_without_a_display_there_is_no_default(stand_in, monkeypatch):
    stand_in("notify-send")
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert default_channels() == ()


def test_a_missing_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    assert channel("desktop://").send(notice()).problem == "cannot run notify-send"


def test_a_notify_send_that_cannot_replace_still_shows(stand_in, monkeypatch):
    arguments = stand_in("notify-send", '[ "$1" = --print-id ] && echo "Unknown option --print-id" >&2 && exit 1')
    monkeypatch.setattr(sys, "platform", "linux")
    assert channel("desktop://").send(notice()).verdict is Verdict.ACCEPTED
    assert notice().title in arguments()


def test_on_macos_the_text_is_an_argument_and_no_part_of_the_script(stand_in, monkeypatch):
    arguments = stand_in("osascript")
    monkeypatch.setattr(sys, "platform", "darwin")
    channel("desktop://").send(notice())
    *script, separator, title, text = arguments()
    assert (separator, title, text) == ("--", notice().title, AWKWARD_TEXT)
    assert "beep" not in " ".join(script)


def test_serve_tells_the_desktop_without_being_asked(dunstctl, store, serve, monkeypatch):
    monkeypatch.delenv("MUSE_EXPORTER_NOTIFY")
    serve("--notify-after", "1s")
    question = begin(store, minutes_ago=0).ask("Drop the table?")
    wait_for(lambda: dunstctl("count", "displayed") == "1")
    question.answer()
    wait_for(lambda: dunstctl("count", "displayed") == "0")
    assert "Drop the table?" in dunstctl("history")
