"""Notices as a channel is given them, and a real ntfy and a real desktop to receive them."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

import httpx

from muse_exporter.model import alerts
from muse_exporter.model.notice import Notice, NoticeEvent, Place
from muse_exporter.outputs.notify.routes import open_channel
from muse_exporter.settings import Settings
from muse_exporter.settings.channels import ChannelUrl
from tests.support.exporter import unused_port, wait_for
from tests.support.programs import program

AWKWARD_TEXT = """It has waited 4m for the answer to a question.
Shall I drop <b>both</b> tables & tell <!channel> or @everyone? See [the plan](plan.md).
- C:\\new\\table holds "état" ✗
Priority: 1
" & (beep) & \""""


def channel(url, **settings):
    return open_channel(ChannelUrl.parse(url), Settings(host="build-2", **settings))


def notice(event="firing", **fields):
    usual = {
        "id": "0a1b-2c3d",
        "kind": alerts.BLOCKED,
        "title": "billing (feat/upgrade): waiting for a person",
        "text": AWKWARD_TEXT,
        "place": Place("s-1", "build-2", "default"),
        "since": 1_700_000_000,
    }
    return Notice(event=NoticeEvent(event), **usual | fields)


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class NtfyServer:
    def __init__(self, address):
        self.address = address
        self.url = f"ntfy://{address}/agents"

    def get(self, path, **parameters):
        return httpx.get(f"http://{self.address}{path}", params=parameters, trust_env=False)

    def events(self, **parameters):
        """What a phone that subscribes to the topic has been sent."""
        return [json.loads(line) for line in self.get("/agents/json", poll=1, **parameters).text.splitlines()]

    def scheduled(self):
        delivered = self.events()
        return [event for event in self.events(scheduled=1) if event not in delivered]


@contextmanager
def ntfy_server(folder, **config):
    server = NtfyServer(f"127.0.0.1:{unused_port()}")
    config |= {"listen-http": server.address, "cache-file": str(folder / "cache.db")}
    config |= {"visitor-request-limit-exempt-hosts": "127.0.0.1"}
    (folder / "server.yml").write_text(json.dumps(config))
    with _running(program("ntfy"), "serve", "--config", folder / "server.yml"):
        wait_for(lambda: server.get("/v1/health").is_success)
        yield server


@contextmanager
def private_desktop(folder, monkeypatch):
    """Runs dunst on a screen and a bus of its own, and points the environment at them. Yields its `dunstctl`."""
    program("notify-send"), program("gdbus")
    (folder / "dunstrc").write_text("[global]\nmarkup = full\n")
    with ExitStack() as stack:
        screen = stack.enter_context(_running(program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"))
        monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        bus = stack.enter_context(_running(program("dbus-daemon"), "--session", "--nofork", "--print-address"))
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        stack.enter_context(_running(program("dunst"), "-config", folder / "dunstrc"))
        wait_for(lambda: "true" in _output("gdbus", *_HAS_OWNER, "org.freedesktop.Notifications"))
        yield lambda *arguments: _output("dunstctl", *arguments)


_HAS_OWNER = ["call", "-e", "-d", "org.freedesktop.DBus", "-o", "/", "-m", "org.freedesktop.DBus.NameHasOwner"]


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=30, check=True).stdout.strip()
