"""Reads the standard `OTEL_*` variables. Any of them may hold a key, so errors name a variable and seldom quote it."""

import logging
import ssl
from collections.abc import Mapping
from urllib.parse import unquote

from opentelemetry.sdk import environment_variables as names
from opentelemetry.util.re import parse_env_headers

from muse_exporter.errors import UsageError
from muse_exporter.outputs.delivery.environment import Variable, first_set
from muse_exporter.views import safe

logger = logging.getLogger(__name__)

DEFAULT_TIMEOUT = 10.0
_MAX_TIMEOUT = 600.0


def _refusal(variable: Variable, expected: str) -> UsageError:
    return UsageError(f"{variable.name} is '{safe.excerpt(variable.value, 60)}', but must be {expected}")


def exporter_option(environ: Mapping[str, str], option: str) -> Variable | None:
    """Finds an option such as `TIMEOUT`. The variable for traces outranks the one for all signals."""
    prefixes = ("OTEL_EXPORTER_OTLP_TRACES", "OTEL_EXPORTER_OTLP")
    return first_set(environ, *(getattr(names, f"{prefix}_{option}") for prefix in prefixes))


def off_switch(environ: Mapping[str, str]) -> Variable | None:
    """The variable that turns spans off, if one does."""
    if (disabled := first_set(environ, names.OTEL_SDK_DISABLED)) and disabled.value.lower() == "true":
        return disabled
    if exporters := first_set(environ, "OTEL_TRACES_EXPORTER"):
        chosen = exporters.value.lower().replace(",", " ").split()
        if "none" in chosen:
            return exporters
        if not {"otlp", "otlp_proto_http"}.intersection(chosen):
            raise _refusal(exporters, "otlp or none")
    return None


def check_protocol(environ: Mapping[str, str]) -> None:
    if (protocol := exporter_option(environ, "PROTOCOL")) and protocol.value.lower() != "http/protobuf":
        raise _refusal(protocol, "http/protobuf, the only protocol supported (collectors take it on port 4318)")


def compression(environ: Mapping[str, str]) -> str | None:
    variable = exporter_option(environ, "COMPRESSION")
    if not variable or variable.value.lower() == "none":
        return None
    if variable.value.lower() not in ("gzip", "deflate"):
        raise _refusal(variable, "gzip, deflate or none")
    return variable.value.lower()


def timeout(environ: Mapping[str, str]) -> float:
    """Seconds to wait. The standard says milliseconds and Python's SDK seconds; nobody means under 100 ms."""
    if not (variable := exporter_option(environ, "TIMEOUT")):
        return DEFAULT_TIMEOUT
    if not (variable.value.isascii() and variable.value.replace(".", "", 1).isdigit()):
        raise _refusal(variable, "a number of milliseconds, such as 10000")
    number = float(variable.value)
    seconds = number if number < 100 else number / 1000
    if 60 < number < 1000:  # long for seconds, and short for milliseconds
        logger.warning(
            "%s=%s is read as %g seconds: under 100 it counts seconds, and from 100 milliseconds. "
            "To say %g seconds beyond doubt, write %.0f.",
            variable.name,
            variable.value,
            seconds,
            number,
            number * 1000,
        )
    return min(seconds, _MAX_TIMEOUT) or _MAX_TIMEOUT


def headers(environ: Mapping[str, str]) -> dict[str, str]:
    if not (variable := exporter_option(environ, "HEADERS")):
        return {}
    # The parser logs an entry that it cannot read, key and all.
    logging.getLogger(parse_env_headers.__module__).disabled = True
    found: dict[str, str] = {}
    for position, entry in enumerate(variable.value.split(","), 1):
        parsed = parse_env_headers(entry, liberal=True)
        is_sendable = all(_is_plain(name + value) and not {" ", ":"} & set(name) for name, value in parsed.items())
        if entry.strip() and not (parsed and is_sendable and all(parsed)):
            raise UsageError(f"{variable.name}: entry {position} must be name=value, in ASCII and percent-encoded")
        found.update(parsed)
    return found


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def tls_context(environ: Mapping[str, str]) -> ssl.SSLContext:
    """Loads the authority and the client certificate that the variables name."""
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


def resource_attributes(environ: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for position, entry in enumerate(environ.get(names.OTEL_RESOURCE_ATTRIBUTES, "").split(","), 1):
        key, equals, value = (part.strip() for part in entry.partition("="))
        if key and equals:
            found[unquote(key)] = unquote(value)
        elif entry.strip():
            raise UsageError(f"{names.OTEL_RESOURCE_ATTRIBUTES}: entry {position} must be name=value")
    if service := first_set(environ, names.OTEL_SERVICE_NAME):
        found["service.name"] = service.value
    return found
