"""How an endpoint is reached: its URL, TLS and proxy."""

import ipaddress
import ssl
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from muse_exporter.errors import UsageError
from muse_exporter.outputs.otlp.variables import Variable, exporter_option, first_set


def http_url(variable: Variable) -> Url:
    try:
        url = parse_url(variable.value)
    except LocationParseError:
        url = Url()
    # With an unescaped "/" in a password, the rest of it would be taken for the path, and shown.
    if url.scheme not in ("http", "https") or not url.host or url.port == 0 or "@" in (url.path or ""):
        raise UsageError(f"{variable.name} must be an http:// or https:// URL, such as http://localhost:4318")
    return url


def basic_authorization(url: Url) -> str | None:
    if not url.auth:
        return None
    credentials = url.auth if ":" in url.auth else f"{url.auth}:"
    return f"Basic {b64encode(unquote_to_bytes(credentials)).decode()}"


def tls_context(environ: Mapping[str, str]) -> ssl.SSLContext:
    authority, certificate, key = (
        exporter_option(environ, option) for option in ("CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY")
    )
    try:
        context = ssl.create_default_context(cafile=authority.value if authority else None)
    except OSError as error:
        raise _unreadable(error, authority) from None
    if key and not certificate:
        raise UsageError(f"{key.name} is set without OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE")
    if certificate:
        try:
            # With no password given, OpenSSL would wait at the terminal for that of an encrypted key.
            context.load_cert_chain(certificate.value, key.value if key else None, password="")
        except OSError as error:
            raise _unreadable(error, certificate, key) from None
    return context


def _unreadable(error: OSError, *variables: Variable | None) -> UsageError:
    cause = "not in PEM format, encrypted, or not a pair" if isinstance(error, ssl.SSLError) else error.strerror
    return UsageError(f"{' or '.join(each.name for each in variables if each)} names a file that is of no use: {cause}")


def proxy_for(url: Url, environ: Mapping[str, str]) -> Url | None:
    proxy = first_set(environ, f"{url.scheme}_proxy", f"{url.scheme}_proxy".upper(), "all_proxy", "ALL_PROXY")
    exceptions = first_set(environ, "no_proxy", "NO_PROXY")
    # A proxy's loopback is not ours.
    direct = f"localhost,127.0.0.0/8,::1,{exceptions.value if exceptions else ''}".replace(",", " ").lower().split()
    if not proxy or any(_covers(entry, url) for entry in direct):
        return None
    return http_url(proxy if "://" in proxy.value else proxy._replace(value=f"http://{proxy.value}"))


def _covers(entry: str, url: Url) -> bool:
    host = str(url.host).strip("[]")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or any(f".{name}".endswith(f".{entry.lstrip('*.')}") for name in (host, url.netloc))
