"""The ntfy topic to which buttons post their codes. The exporter subscribes to it, and so opens no port."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlencode

import msgspec
from urllib3.util import Url

from muse_exporter.model.notice import Button
from muse_exporter.outputs.delivery.reply import Reply
from muse_exporter.outputs.notify.channel import Replies
from muse_exporter.outputs.notify.channels.endpoint import Endpoint

_LONGEST_QUIET = 120.0  # ntfy sends a keep-alive every 45 seconds


class _Event(msgspec.Struct):
    id: str
    message: str = ""


class NtfyReplies(Replies):
    """`root` is the server's URL, with the channel's credentials. Refusals go to `topic`, which people read."""

    def __init__(self, root: Url, topic: str, reply_topic: str, presser: str | None) -> None:
        self.presser, self._topic = presser, topic
        self._url = root._replace(auth=None, path=f"{root.path}{reply_topic}")
        self._subscription, self._publishing = Endpoint(root), Endpoint(root)

    def action(self, button: Button) -> dict[str, str]:
        """A button as ntfy takes it. Everyone who reads the topic sees this, so it holds no credentials."""
        return {"action": "http", "label": button.label, "url": self._url.url, "body": button.code}

    def listen(self, position: str | None, hear: Callable[[str, str], None]) -> Reply:
        def on_line(line: bytes) -> None:
            with suppress(msgspec.DecodeError, RecursionError):
                event = msgspec.json.decode(line, type=_Event)
                hear(event.id, event.message)

        url = self._url._replace(path=f"{self._url.path}/json", query=urlencode({"since": position or "all"}))
        return self._subscription.connection.follow(url.url, on_line, _LONGEST_QUIET)

    def hang_up(self) -> None:
        self._subscription.connection.hang_up()

    def tell(self, notice_id: str, title: str, text: str) -> Reply:
        document = {"topic": self._topic, "sequence_id": notice_id, "title": title, "message": text, "priority": 4}
        return self._publishing.request("POST", document)
