"""Slack, Telegram, e-mail and the rest, through Apprise. Importing this costs about 25 MB."""

import logging

import apprise

from muse_exporter.model.alerts import Severity
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel, without_markup
from muse_exporter.settings.channels import ChannelUrl

logging.getLogger("apprise").disabled = True  # it quotes parts of a URL that it refuses

_TIMEOUT = 30.0


class AppriseService(Channel):
    """Sends each event as a message of its own, since Apprise can neither update nor withdraw one."""

    def __init__(self, url: ChannelUrl) -> None:
        self._apprise = apprise.Apprise()
        if not self._apprise.add([url.secret]):
            raise ValueError("Apprise knows no such service, or a part of the URL is missing or malformed")

    def send(self, notice: Notice) -> Reply:
        is_sent = self._apprise.notify(
            title=without_markup(notice.title),
            body="\n".join(filter(None, (without_markup(notice.text), notice.url))),
            body_format=apprise.NotifyFormat.TEXT,  # or the service would read it as its own markup
            notify_type=_type(notice),
            timeout=_TIMEOUT,
        )
        return Reply(Verdict.ACCEPTED) if is_sent else Reply(Verdict.UNAVAILABLE, "the service did not take it")


def _type(notice: Notice) -> apprise.NotifyType:
    """Never `FAILURE`, which some services print, and which a silent run is not."""
    is_urgent = notice.event is NoticeEvent.FIRING and notice.kind.severity is not Severity.INFO
    return apprise.NotifyType.WARNING if is_urgent else apprise.NotifyType.INFO
