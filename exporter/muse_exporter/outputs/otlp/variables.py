"""Reads the standard `OTEL_*` variables. Any of them may hold a key, so errors name a variable and seldom quote it."""

import logging
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from opentelemetry.sdk import environment_variables as names
from opentelemetry.util.re import parse_env_headers

from muse_exporter.errors import UsageError
from muse_exporter.privacy import for_display

DEFAULT_TIMEOUT = 10.0
_MAX_TIMEOUT = 600.0


class Variable(NamedTuple):
    name: str
    value: str

    def refuse(self, expected: str) -> UsageError:
        return UsageError(f"{self.name} is '{for_display(self.value, 60)}', but must be {expected}")


def first_set(environ: Mapping[str, str], *candidates: str) -> Variable | None:
    """An empty variable counts as unset."""
    return next((Variable(name, value) for name in candidates if (value := environ.get(name, "").strip())), None)


def exporter_option(environ: Mapping[str, str], option: str) -> Variable | None:
    """The variable for traces outranks the one for all signals."""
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
            raise exporters.refuse("otlp or none")
    return None


def check_protocol(environ: Mapping[str, str]) -> None:
    if (protocol := exporter_option(environ, "PROTOCOL")) and protocol.value.lower() != "http/protobuf":
        raise protocol.refuse("http/protobuf, the only protocol supported (collectors take it on port 4318)")


def compression(environ: Mapping[str, str]) -> str | None:
    variable = exporter_option(environ, "COMPRESSION")
    if not variable or variable.value.lower() == "none":
        return None
    if variable.value.lower() not in ("gzip", "deflate"):
        raise variable.refuse("gzip, deflate or none")
    return variable.value.lower()


def timeout(environ: Mapping[str, str]) -> float:
    """The standard says milliseconds and Python's SDK seconds. Nobody means under 100 ms, so both can be read."""
    if not (variable := exporter_option(environ, "TIMEOUT")):
        return DEFAULT_TIMEOUT
    if not (variable.value.isascii() and variable.value.replace(".", "", 1).isdigit()):
        raise variable.refuse("a number of milliseconds, such as 10000")
    number = float(variable.value)
    return min(number if number < 100 else number / 1000, _MAX_TIMEOUT) or _MAX_TIMEOUT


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
