"""Redacts a log value by value. Its strings hold JSON, whose escapes would hide a secret from a plain search."""

import io
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO

from muse_exporter.tail.lines import log_encoding
from muse_exporter.views import safe

_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|([nrtbf"'/\\]))""")
_UNESCAPED = {"n": "\n", "r": "\n", "t": "\t", "b": " ", "f": " "}
_ONE_VALUE = re.compile(r"[ !#-\[\]-~]{1,200}")
_DEEPEST_ESCAPING = 8
_SHORT = 200


def redacted_lines(file: BinaryIO) -> Iterator[str]:
    """Redacts a log line for line, so that a problem's line number still fits. A damaged line is kept as text."""
    encoding = log_encoding(file.read(4))
    file.seek(0)
    for line in io.TextIOWrapper(file, encoding, errors="replace", newline="\n"):
        yield _string(line.rstrip("\r\n")).replace("\n", "\\n") + "\n"


def _value(value: object, name: str = "") -> object:
    match value:
        case dict():
            return {_string(key): _value(item, _name_for(key, value)) for key, item in value.items()}
        case list():
            return _items(value, name)
        case bool():
            return value
        case str() | int() if _is_secret_by_name(name, str(value)):
            return safe.REDACTED
        case str():
            return _string(value)
    return value


def _name_for(key: str, owner: dict[str, object]) -> str:
    """In `{"name": "API_KEY", "value": …}` it is the name that tells."""
    named = owner.get("name", owner.get("key")) if key == "value" else None
    return named if isinstance(named, str) else key


def _items(items: list[object], name: str) -> list[object]:
    """As the lines of a key or the words of a command, strings can hold a secret that none shows alone."""
    words = [item for item in items if isinstance(item, str)]
    if len(words) == len(items) > 1:
        lines = safe.redact("\n".join(words))
        together = safe.redact(lines.replace("\n", " "))
        if together.count(safe.REDACTED) > sum(word.count(safe.REDACTED) for word in words):
            items = [together]
    return [_value(item, name) for item in items]


def _is_secret_by_name(name: str, value: str) -> bool:
    """Some names always mean a secret, and others, such as `key`, only with a value that looks like one."""
    if name == "idempotency_key":  # joins a task to its call, so the log is of little use without it
        return False
    return _field_is_redacted(name, "any") or (bool(_ONE_VALUE.fullmatch(value)) and _field_is_redacted(name, value))


@lru_cache(maxsize=8192)
def _field_is_redacted(name: str, value: str) -> bool:
    redacted_value = safe.redact(f'"{name}": "{value}"').partition('": "')[2]
    return safe.REDACTED in redacted_value and safe.REDACTED not in _string(value)


def _string(text: str) -> str:
    return _short_string(text) if len(text) <= _SHORT else _any_string(text)


def _any_string(text: str) -> str:
    if text.lstrip()[:1] in ("{", "[", '"'):
        try:
            return json.dumps(_value(json.loads(text)), ensure_ascii=False, separators=(",", ":"))
        except (ValueError, RecursionError):
            pass
    return redact_text(text)


_short_string = lru_cache(maxsize=8192)(_any_string)


def redact_text(text: str) -> str:
    """Redacts text that may hold pieces of JSON. It loses its escapes only where they hid a secret."""
    readings = [text]
    while len(readings) <= _DEEPEST_ESCAPING and (unescaped := _ESCAPE.sub(_unescape, readings[-1])) != readings[-1]:
        readings.append(unescaped)
    for reading in reversed(readings):
        redacted = safe.redact(reading)
        if redacted.count(safe.REDACTED) > reading.count(safe.REDACTED):
            break
    return redacted


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _UNESCAPED.get(escape[2], escape[2])
