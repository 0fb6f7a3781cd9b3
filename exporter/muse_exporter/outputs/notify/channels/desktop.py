"""This machine's own notifications. Text reaches a program only as an argument, never as part of a script."""

import html
import os
import shutil
import subprocess
import sys

from muse_exporter.model.alerts import Severity
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel
from muse_exporter.outputs.notify.channels.endpoint import TIMEOUT
from muse_exporter.settings.channels import ChannelUrl
from muse_exporter.views import safe

_SERVICE = "org.freedesktop.Notifications"
_CALL_SERVICE = ("gdbus", "call", "--session", "--dest", _SERVICE, "--object-path", "/org/freedesktop/Notifications")


def has_desktop() -> bool:
    """Whether this process runs in a graphical session, with the program that notifies there."""
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in os.environ
    return bool((os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and shutil.which("notify-send"))


def open_desktop(url: ChannelUrl) -> Channel:
    if url.secret.lower() != "desktop://":
        raise ValueError("nothing may follow desktop://")
    return MacDesktop() if sys.platform == "darwin" else LinuxDesktop()


class LinuxDesktop(Channel):
    """Shows a notice with `notify-send`, and withdraws it with `gdbus`."""

    is_local = True
    can_withdraw = True

    def __init__(self) -> None:
        self._shown: dict[str, str] = {}
        """By notice, the service's number for it. A number from an earlier login would be another program's."""

    def send(self, notice: Notice) -> Reply:
        number = self._shown.get(notice.id)
        if notice.event is NoticeEvent.RESOLVED:
            if self._shown.pop(notice.id, None):
                _run(*_CALL_SERVICE, "--method", f"{_SERVICE}.CloseNotification", str(number))  # it may be gone already
            return Reply(Verdict.ACCEPTED)
        # notify-send expands backslashes in the body, and the service reads markup there.
        body = html.escape("\n".join(filter(None, (notice.text, notice.url))), quote=False).replace("\\", "\\\\")
        arguments = ("--app-name=muse-exporter", f"--urgency={_urgency(notice)}", "--", notice.title, body)
        reply = _run("notify-send", "--print-id", f"--replace-id={number or 0}", *arguments)
        if "--print-id" in reply.detail:  # libnotify before 0.7.10, as in Ubuntu 22.04
            return _run("notify-send", *arguments)
        if reply.body.strip().isdigit():
            self._shown[notice.id] = reply.body.strip().decode()
        return reply

    def check(self) -> Reply:
        reply = _run("notify-send", "--version")
        if reply.verdict is not Verdict.ACCEPTED or not shutil.which("gdbus"):
            return reply
        return _run(*_CALL_SERVICE, "--method", f"{_SERVICE}.GetServerInformation")


class MacDesktop(Channel):
    """Shows a notice with `osascript`, which can neither replace nor withdraw one."""

    is_local = True

    def send(self, notice: Notice) -> Reply:
        sound = ' sound name "Glass"' if notice.event is NoticeEvent.FIRING else ""
        show = f"display notification (item 2 of argv) with title (item 1 of argv){sound}"
        return _run("osascript", "-e", "on run argv", "-e", show, "-e", "end run", "--", notice.title, notice.text)


def _urgency(notice: Notice) -> str:
    """Only a critical notification stays on the screen, and one that needs a person must outlast their absence."""
    if notice.event is not NoticeEvent.FIRING:
        return "low"
    return "normal" if notice.kind.severity is Severity.INFO else "critical"


def _run(program: str, *arguments: str) -> Reply:
    try:
        result = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        return Reply(Verdict.UNAVAILABLE, f"{program} did not finish in time")
    except OSError as error:
        return Reply(Verdict.MISCONFIGURED, f"cannot run {program}", error.strerror or "")
    if result.returncode:
        return Reply(Verdict.UNAVAILABLE, f"{program} failed", safe.line(result.stderr.decode(errors="replace")))
    return Reply(Verdict.ACCEPTED, body=result.stdout)
