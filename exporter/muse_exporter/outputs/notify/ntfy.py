"""ntfy, which reaches a phone."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl

from muse_exporter.durations import DAY, MINUTE, format_age, parse_duration
from muse_exporter.model.alerts import Severity
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel, Outlook
from muse_exporter.outputs.notify.endpoint import Endpoint, parse_http_url
from muse_exporter.outputs.notify.switch import Switch, switch_id
from muse_exporter.settings import Settings
from muse_exporter.settings.channels import ChannelUrl

_PATH = re.compile(r"(?P<root>.*/)(?P<topic>[\w-]{1,64})/?", re.ASCII)
_SILENT, _USUAL, _HIGH, _URGENT = 2, 3, 4, 5
_PRIORITIES = {Severity.WARNING: _HIGH, Severity.CRITICAL: _URGENT}
_DEFAULT_SILENCE = 30 * MINUTE
_SHORTEST_SILENCE, _LONGEST_SILENCE = 10, 3 * DAY  # ntfy's limits on a delay


class Ntfy(Channel):
    """Publishes to one topic, as JSON so that no text can become a header.

    A notice's id is its `sequence_id`, by which ntfy updates and withdraws it. While work is open, a delayed message
    waits on the server, and is delivered if this process stops putting it off.
    """

    can_withdraw = True

    def __init__(self, url: ChannelUrl, settings: Settings) -> None:
        address = parse_http_url("http" + url.secret[len("ntfy") :])
        if not (path := _PATH.fullmatch(address.path or "")):
            raise ValueError("it must end in HOST/TOPIC, and a topic has up to 64 letters, digits, - and _")
        self._root, self._topic = path["root"], path["topic"]
        self._host, self._switch_id = settings.host, switch_id(settings)
        silence = _silence(address.query)
        self._switch = Switch(silence) if silence else None
        if address.auth and ":" not in address.auth:
            address = address._replace(auth=f":{address.auth}")  # a token is the password of a nameless user
        self._endpoint = Endpoint(address._replace(query=None))

    def send(self, notice: Notice) -> Reply:
        if notice.event is NoticeEvent.RESOLVED:
            return self._withdraw(notice.id)
        priority = _PRIORITIES.get(notice.kind.severity, _USUAL) if notice.event is NoticeEvent.FIRING else _SILENT
        return self._publish(notice.id, title=notice.title, message=notice.text, priority=priority, click=notice.url)

    def check(self) -> Reply:
        return self._endpoint.request("GET", path=f"{self._root}v1/health")

    def duty_due_at(self, outlook: Outlook) -> float | None:
        return self._switch.due_at(outlook) if self._switch else None

    def do_duty(self, outlook: Outlook) -> Reply:
        assert self._switch
        is_arming = self._switch.is_to_be_armed(outlook)
        reply = self._arm(self._switch.delay) if is_arming else self._withdraw(self._switch_id)
        if reply.verdict is Verdict.ACCEPTED:
            self._switch.note(outlook.now, is_armed=is_arming)
        elif is_arming and reply.status is None:
            self._switch.note_unanswered()
        return reply

    def _arm(self, delay: float) -> Reply:
        return self._publish(
            self._switch_id,
            title=f"{self._host}: the state of its runs is unknown",
            message=(
                f"Work was open when muse-exporter was last heard, {format_age(delay)} ago. It has stopped, or its "
                "machine is asleep or offline. The runs may still be working: check before you restart one."
            ),
            priority=_HIGH,
            delay=f"{delay:.0f}s",
        )

    def _publish(self, sequence_id: str, **fields: object) -> Reply:
        return self._endpoint.request("POST", {"topic": self._topic, "sequence_id": sequence_id, **fields}, self._root)

    def _withdraw(self, sequence_id: str) -> Reply:
        return self._endpoint.request("DELETE", path=f"{self._root}{self._topic}/{sequence_id}")


def _silence(query: str | None) -> float | None:
    """How long the exporter may go unheard, from `?silence=`. None for `off`."""
    options = dict(parse_qsl(query, keep_blank_values=True))
    text = options.pop("silence", f"{_DEFAULT_SILENCE}s")
    if options:
        raise ValueError("its only option is ?silence=; a token goes before the host, as TOKEN@HOST")
    if text == "off":
        return None
    with suppress(ValueError):
        if _SHORTEST_SILENCE <= (seconds := parse_duration(text)) <= _LONGEST_SILENCE:
            return seconds
    raise ValueError("?silence= must be `off`, or a duration from 10s to 3d")
