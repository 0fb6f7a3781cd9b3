"""The types that a setting can have. A value comes as text from a flag or a variable, or typed from TOML."""

import ipaddress
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from muse_exporter.durations import parse_duration
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings.channels import ChannelUrls


class Spelling(NamedTuple):
    """How people write the values of a type."""

    complaint: str
    """The error for a bad value, with `{}` where it may be quoted: never if it can hold a secret."""
    read: Callable[[str], object] = str


class Address(NamedTuple):
    """A host and port to listen on."""

    host: str
    port: Annotated[int, Meta(ge=0, le=65535)]

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach a host name or an address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"


def _address(text: str) -> Address:
    host, port = text.rsplit(":", 1)
    return Address(host.strip("[]") or "0.0.0.0", int(port))


def _url(text: str) -> str | None:
    parts = urlsplit(text)
    return text.rstrip("/") if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 else None


def _public_url(text: str) -> str | None:
    parts = urlsplit(text)
    return None if "@" in parts.netloc or parts.query or parts.fragment else _url(text)


def _trace_url(text: str) -> str | None:
    return text if _url(text) and "{trace_id}" in text else None


_NOT_TEXT = "expected text that is not empty"
_NOT_HTTP = "that starts with http:// or https://"
_NOT_CHANNEL = "expected `none`, or a URL such as ntfys://HOST/TOPIC, with perhaps #content=metadata or redacted"

Text = Annotated[str, Meta(min_length=1), Spelling(_NOT_TEXT)]
Texts = Annotated[tuple[Text, ...], Spelling(_NOT_TEXT, lambda text: [text])]
Names = Annotated[tuple[Text, ...], Spelling(_NOT_TEXT, lambda text: text.split(","))]
OnePath = Annotated[Path, Spelling(_NOT_TEXT)]
Paths = Annotated[tuple[Path, ...], Spelling(_NOT_TEXT, lambda text: text.split(os.pathsep))]
Count = Annotated[int, Meta(gt=0), Spelling("{} is not a whole number above zero", int)]
Price = Annotated[float, Meta(ge=0, lt=1e12), Spelling("{} is not dollars per million tokens, such as 1.25", float)]
Budget = Annotated[float, Meta(gt=0, lt=1e12), Spelling("{} is not dollars above zero, such as 20", float)]
Duration = Annotated[float, Meta(gt=0), Spelling("{} is not a duration above zero, such as 1h30m", parse_duration)]
ContentLevel = Annotated[Content, Spelling("{} is neither `metadata` nor `redacted`", str.lower)]
ListenAddress = Annotated[Address, Spelling("{} is not an address such as 127.0.0.1:19477", _address)]
Url = Annotated[str, Spelling(f"expected a URL {_NOT_HTTP}", _url)]
PublicUrl = Annotated[str, Spelling(f"expected a URL without credentials or a query, {_NOT_HTTP}", _public_url)]
TraceUrl = Annotated[str, Spelling(f"expected a URL with {{trace_id}} in it, {_NOT_HTTP}", _trace_url)]
Switch = Annotated[
    bool, Spelling("{} is neither true nor false", lambda text: msgspec.convert(text, bool, strict=False))
]
Repositories = Annotated[
    tuple[Annotated[str, Meta(pattern=r"^(\*|[^/\s:]+/[^/\s:]+)$")], ...],
    Spelling("expected OWNER/NAME, or a glob such as acme/*", lambda text: text.split(",")),
]
Channels = Annotated[ChannelUrls, Spelling(_NOT_CHANNEL, str.split)]


def convert(value: object, kind: Any, folder: Path = Path()) -> Any:
    """Makes a value of one of the types above, or raises ValueError. A relative path counts from `folder`."""

    def to_own_type(wanted: type, given: object) -> Path | ChannelUrls:
        if wanted is ChannelUrls:
            return ChannelUrls.parse(msgspec.convert(given, list[Text]))
        return Path(os.path.abspath(folder / os.path.expanduser(msgspec.convert(given, Text))))

    spelling = kind.__metadata__[-1]
    try:
        # A bare number in TOML reads as it would after a flag, so that a duration still needs its unit.
        written = spelling.read(str(value).strip()) if type(value) in (str, int, float) else value
        if isinstance(written, list | tuple):
            written = [item.strip() if isinstance(item, str) else item for item in written]
        return msgspec.convert(written, kind, dec_hook=to_own_type)
    except (ValueError, msgspec.ValidationError):
        raise ValueError(spelling.complaint.replace("{}", repr(value))) from None
