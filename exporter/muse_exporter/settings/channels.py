"""The URLs that name notification channels. They are secrets: no `repr` and no error quotes one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from muse_exporter.model.vocabulary import Content

NO_CHANNEL = "none"

_CHANNEL = re.compile(r"(?P<url>(?P<scheme>[a-z][a-z0-9+.-]*)://\S*?)(#content=(?P<content>\w*))?", re.IGNORECASE)


@dataclass(frozen=True)
class ChannelUrl:
    """One channel as the user named it. Whether the rest of the URL suits its scheme is for the channel to say."""

    scheme: str
    secret: str = field(repr=False)
    """The whole URL, without `#content=`."""
    content: Content | None = None
    """The channel's own content level."""

    @classmethod
    def parse(cls, text: str) -> "ChannelUrl":
        """Reads `SCHEME://…`, with perhaps `#content=LEVEL` at its end, or raises ValueError."""
        if not (match := _CHANNEL.fullmatch(text)) or not text.isprintable():
            raise ValueError("not a channel's URL")
        content = None if match["content"] is None else Content(match["content"].lower())
        return cls(match["scheme"].lower(), match["url"], content)

    @property
    def key(self) -> str:
        """Stands for the URL in the state file."""
        return sha256(self.secret.encode()).hexdigest()[:16]


class ChannelUrls(tuple[ChannelUrl, ...]):
    """The value of `notify` or `escalate`."""

    __slots__ = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "ChannelUrls":
        return cls(ChannelUrl.parse(text) for text in map(str.strip, texts) if text.lower() != NO_CHANNEL)
