"""The JSON webhook."""

from muse_exporter.model.notice import Notice
from muse_exporter.outputs.delivery.reply import Reply
from muse_exporter.outputs.notify.channel import Channel
from muse_exporter.outputs.notify.endpoint import Endpoint, parse_http_url
from muse_exporter.settings.channels import ChannelUrl

# Slack and its likes accept such a POST as it is, and would act on `<!channel>`, `@all` or `[text](link)` in `text`.
_WITHOUT_MARKUP = str.maketrans({"<": "<\u200b", "@": "@\u200b", "]": "]\u200b"})


class Webhook(Channel):
    """POSTs each notice as one JSON object."""

    digest_from = 10  # its reader is often a program, which is better served by a request for each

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
        "title": notice.title.translate(_WITHOUT_MARKUP),
        "text": notice.text.translate(_WITHOUT_MARKUP),
        "url": notice.url,
        "session_id": notice.place and notice.place.session_id,
    }
    if notice.members:
        document["notices"] = [_document(member) for member in notice.members]
    return document
