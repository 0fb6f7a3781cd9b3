"""Opens the channels that the settings name, each once, and says which lanes each serves."""

from collections import Counter
from dataclasses import dataclass, field

from muse_exporter.errors import UsageError
from muse_exporter.model.vocabulary import Content
from muse_exporter.outputs.notify.channel import Channel
from muse_exporter.outputs.notify.channels.alertmanager import AlertmanagerApi
from muse_exporter.outputs.notify.channels.desktop import has_desktop, open_desktop
from muse_exporter.outputs.notify.channels.ntfy import Ntfy
from muse_exporter.outputs.notify.channels.webhook import Webhook
from muse_exporter.settings import Settings
from muse_exporter.settings.channels import ChannelUrl


@dataclass
class Route:
    """A channel, and what goes to it."""

    name: str
    """Stands for it in logs, metrics and pages: its scheme, numbered from the second of its kind on."""
    key: str
    channel: Channel
    content: Content
    lanes: set[str] = field(default_factory=set)
    """Those whose every incident it is told."""
    escalated_lanes: set[str] = field(default_factory=set)
    """Those whose second reviewer it reaches."""


def open_channel(url: ChannelUrl, settings: Settings) -> Channel:
    """The channel for a URL's scheme. Raises ValueError, and sends nothing."""
    if url.scheme in ("http", "https"):
        return Webhook(url)
    if url.scheme in ("ntfy", "ntfys"):
        return Ntfy(url, settings)
    if url.scheme in ("alertmanager", "alertmanagers"):
        return AlertmanagerApi(url, settings)
    if url.scheme == "desktop":
        return open_desktop(url)
    from muse_exporter.outputs.notify.channels.apprise_services import AppriseService

    return AppriseService(url)


def default_channels() -> tuple[ChannelUrl, ...]:
    """Where `serve` sends notices when `notify` is not set."""
    return (ChannelUrl.parse("desktop://"),) if has_desktop() else ()


def open_routes(settings: Settings, default: tuple[ChannelUrl, ...] = ()) -> list[Route]:
    """Raises a UsageError that names the setting of a malformed URL."""
    routes: dict[str, Route] = {}
    schemes = Counter[str]()

    def route_to(url: ChannelUrl, setting: str) -> Route:
        if url.key not in routes:
            try:
                channel = open_channel(url, settings)
            except ValueError as error:
                raise UsageError(f"{setting}: the {url.scheme}:// URL cannot be used: {error}") from None
            schemes[url.scheme] += 1
            name = url.scheme if schemes[url.scheme] == 1 else f"{url.scheme}-{schemes[url.scheme]}"
            routes[url.key] = Route(name, url.key, channel, url.content or settings.content)
        elif (url.content or settings.content) is not routes[url.key].content:
            raise UsageError(f"{setting}: the same {url.scheme}:// URL is given with two content levels")
        return routes[url.key]

    for lane in (settings.default_lane, *settings.lanes):
        prefix = "--" if lane is settings.default_lane else f"lanes.{lane.name}."
        for url in default if lane.notify is None else lane.notify:
            route_to(url, f"{prefix}notify").lanes.add(lane.name)
        for url in lane.escalate or ():
            route_to(url, f"{prefix}escalate").escalated_lanes.add(lane.name)
    return list(routes.values())
