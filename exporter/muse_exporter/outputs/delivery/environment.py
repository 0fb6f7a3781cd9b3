"""How the environment says that a server is reached: its URL, the credentials in it, and the proxy."""

import ipaddress
from base64 import b64encode
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from muse_exporter.errors import UsageError


class Variable(NamedTuple):
    """A value, with the name by which an error speaks of it."""

    name: str
    value: str


def first_set(environ: Mapping[str, str], *candidates: str) -> Variable | None:
    """The first of the variables that is set and not empty."""
    return next((Variable(name, value) for name in candidates if (value := environ.get(name, "").strip())), None)


def http_url(variable: Variable) -> Url:
    """Parses an http or https URL. An error never quotes it."""
    try:
        url = parse_url(variable.value)
    except LocationParseError:
        url = Url()
    # With an unescaped "/" in a password, the rest of it would be taken for the path, and shown.
    if url.scheme not in ("http", "https") or not url.host or url.port == 0 or "@" in (url.path or ""):
        raise UsageError(f"{variable.name} must be an http:// or https:// URL, such as http://localhost:4318")
    return url


def basic_authorization(url: Url) -> str | None:
    """The `Authorization` header for the credentials in a URL."""
    if not url.auth:
        return None
    credentials = url.auth if ":" in url.auth else f"{url.auth}:"
    return f"Basic {b64encode(unquote_to_bytes(credentials)).decode()}"


def proxy_for(url: Url, environ: Mapping[str, str]) -> Url | None:
    """The proxy that the usual variables name for a URL. Loopback is always reached directly."""
    proxy = first_set(environ, f"{url.scheme}_proxy", f"{url.scheme}_proxy".upper(), "all_proxy", "ALL_PROXY")
    exceptions = first_set(environ, "no_proxy", "NO_PROXY")
    direct = f"localhost,127.0.0.0/8,::1,{exceptions.value if exceptions else ''}".replace(",", " ").lower().split()
    if not proxy or any(_covers(entry, url) for entry in direct):
        return None
    return http_url(proxy if "://" in proxy.value else proxy._replace(value=f"http://{proxy.value}"))


def _covers(entry: str, url: Url) -> bool:
    """Whether an entry of `NO_PROXY`, which is a domain or a network, takes in the URL."""
    host = str(url.host).strip("[]")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or any(f".{name}".endswith(f".{entry.lstrip('*.')}") for name in (host, url.netloc))
