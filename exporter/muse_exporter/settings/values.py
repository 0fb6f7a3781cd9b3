"""Each setting's parser. A value comes as text from a flag or a variable, or typed from TOML."""

import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from muse_exporter.durations import parse_duration
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings.model import THRESHOLDS, Address

Parser = Callable[[object], object]


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected text that is not empty")
    return value.strip()


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(text, value if isinstance(value, list | tuple) else [value]))


def names(value: object) -> tuple[str, ...]:
    return texts(value.split(",") if isinstance(value, str) else value)


def duration(value: object) -> float:
    seconds = parse_duration(str(value))
    if seconds <= 0:
        raise ValueError("expected a duration above zero")
    return seconds


def count(value: object) -> int:
    if not str(value).strip().isdecimal() or int(str(value)) < 1:
        raise ValueError(f"{value!r} is not a whole number above zero")
    return int(str(value))


def path(value: object) -> Path:
    return Path(os.path.expanduser(text(value)))


def paths(value: object) -> tuple[Path, ...]:
    return tuple(map(path, value if isinstance(value, list | tuple) else text(value).split(os.pathsep)))


def content(value: object) -> Content:
    if text(value).lower() not in tuple(Content):
        raise ValueError(f"{value!r} is neither `metadata` nor `redacted`")
    return Content(text(value).lower())


def address(value: object) -> Address:
    host, colon, port = text(value).rpartition(":")
    if not colon or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{value!r} is not an address such as 127.0.0.1:19477")
    return Address(host.strip("[]") or "0.0.0.0", int(port))


def url(value: object) -> str:
    try:
        parts = urlsplit(text(value))
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:  # the value is not quoted, since it may hold credentials
        raise ValueError("expected a URL that starts with http:// or https://")
    return text(value).rstrip("/")


def public_url(value: object) -> str:
    parts = urlsplit(url(value))
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("expected a URL without credentials or a query, since it goes out in metrics and alerts")
    return url(value)


def trace_url(value: object) -> str:
    if "{trace_id}" not in url(value):
        raise ValueError("expected a URL with {trace_id} in it")
    return text(value)


THRESHOLD_PARSERS: dict[str, Parser] = dict.fromkeys(THRESHOLDS, duration)

PARSERS: dict[str, Parser] = {
    "logs": paths,
    "progress": paths,
    "state_dir": path,
    "host": text,
    "retain": duration,
    "wake_grace": duration,
    "max_sessions": count,
    "content": content,
    "allowed_url_hosts": names,
    "listen": address,
    "external_url": public_url,
    "token": text,
    "trace_url": trace_url,
    "otlp_endpoint": url,
    "outbox_max_mb": count,
    **THRESHOLD_PARSERS,
}
