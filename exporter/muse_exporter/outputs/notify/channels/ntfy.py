"""ntfy, which reaches a phone."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl

from urllib3.util import Url

from muse_exporter.durations import DAY, MINUTE, format_age, parse_duration
from muse_exporter.errors import UsageError
from muse_exporter.model.alerts import Severity
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel, Outlook
from muse_exporter.outputs.notify.channels.endpoint import Endpoint, parse_http_url
from muse_exporter.outputs.notify.channels.ntfy_replies import NtfyReplies
from muse_exporter.outputs.notify.channels.switch import Switch, switch_id
from muse_exporter.sessions.acknowledging import check_name_and_note
from muse_exporter.settings import Settings
from muse_exporter.settings.channels import ChannelUrl

_TOPIC = "[A-Za-z0-9_-]{1,64}"
_PATH = re.compile(f"(?P<root>.*/)(?P<topic>{_TOPIC})/?")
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
    replies: NtfyReplies | None

    def __init__(self, url: ChannelUrl, settings: Settings) -> None:
        address = parse_http_url("http" + url.secret[len("ntfy") :])
        if not (path := _PATH.fullmatch(address.path or "")):
            raise ValueError("it must end in HOST/TOPIC, and a topic has up to 64 letters, digits, - and _")
        self._root, self._topic = path["root"], path["topic"]
        self._host, self._switch_id = settings.host, switch_id(settings)
        options = dict(parse_qsl(address.query, keep_blank_values=True))
        if options.keys() - {"silence", "reply", "by"}:
            raise ValueError("its options are ?silence=, ?reply= and ?by=; a token goes before the host, as TOKEN@HOST")
        silence = _silence(options.get("silence", f"{_DEFAULT_SILENCE}s"))
        self._switch = Switch(silence) if silence else None
        if address.auth and ":" not in address.auth:
            address = address._replace(auth=f":{address.auth}")  # a token is the password of a nameless user
        self._endpoint = Endpoint(address._replace(query=None))
        self.replies = _replies(address._replace(path=self._root, query=None, fragment=None), self._topic, options)

    def send(self, notice: Notice) -> Reply:
        if notice.event is NoticeEvent.RESOLVED:
            return self._withdraw(notice.id)
        priority = _PRIORITIES.get(notice.kind.severity, _USUAL) if notice.event is NoticeEvent.FIRING else _SILENT
        actions = list(map(self.replies.action, notice.buttons)) if self.replies else []
        return self._publish(
            notice.id, title=notice.title, message=notice.text, priority=priority, click=notice.url, actions=actions
        )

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


def _replies(root: Url, topic: str, options: dict[str, str]) -> NtfyReplies | None:
    """Where buttons post to, from `?reply=`, and who presses them, from `?by=`."""
    reply_topic, presser = options.get("reply"), options.get("by")
    if reply_topic is None and presser is None:
        return None
    if reply_topic is None or reply_topic == topic or not re.fullmatch(_TOPIC, reply_topic):
        raise ValueError("buttons need ?reply= to name a second topic, of up to 64 letters, digits, - and _")
    try:
        check_name_and_note(presser, None)
    except UsageError as error:
        raise ValueError(f"?by=: {error}") from None
    return NtfyReplies(root, topic, reply_topic, presser)


def _silence(text: str) -> float | None:
    """How long the exporter may go unheard, from `?silence=`. None for `off`."""
    if text == "off":
        return None
    with suppress(ValueError):
        if _SHORTEST_SILENCE <= (seconds := parse_duration(text)) <= _LONGEST_SILENCE:
            return seconds
    raise ValueError("?silence= must be `off`, or a duration from 10s to 3d")
