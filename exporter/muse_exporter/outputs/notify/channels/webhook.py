"""The JSON webhook."""

from muse_exporter.model.notice import Notice
from muse_exporter.outputs.delivery.reply import Reply
from muse_exporter.outputs.notify.channel import Channel, without_markup
from muse_exporter.outputs.notify.channels.endpoint import Endpoint, parse_http_url
from muse_exporter.settings.channels import ChannelUrl


class Webhook(Channel):
    """POSTs each notice as one JSON object."""

    digest_from = 10  # its reader is often a program, which is better served by a request for each
    text_bytes = 100_000

    def __init__(self, url: ChannelUrl) -> None:
        self._endpoint = Endpoint(parse_http_url(url.secret))

    def send(self, notice: Notice) -> Reply:
        return self._endpoint.request("POST", _document(notice))


def _document(notice: Notice) -> dict[str, object]:
    document: dict[str, object] = {
        "id": notice.id,
        "event": notice.event,
        "alert": notice.kind.name,
        "severity": notice.kind.severity,
        "title": without_markup(notice.title),
        "text": without_markup(notice.text),
        "url": notice.url,
        "session_id": (notice.place and notice.place.session_id) or None,
    }
    if notice.members:
        document["notices"] = [_document(member) for member in notice.members]
    return document
