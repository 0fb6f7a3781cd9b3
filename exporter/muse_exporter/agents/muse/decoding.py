"""Decodes JSON into a struct at full speed, and falls back to saving what it can."""

import json
import re
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")

_MAX_MISFITS = 32
_MAX_REPAIRED_BYTES = 8 << 20
_ERROR_PATH = re.compile(r" - at `\$(.+)`$")
_PATH_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_TEXT = msgspec.json.Decoder(str)


class BadJsonError(ValueError):
    """JSON that cannot be saved. `cause` is a metric label, and the message quotes nothing of the input."""

    def __init__(self, message: str, cause: str = "malformed") -> None:
        super().__init__(message)
        self.cause = cause


class LenientDecoder(Generic[T]):
    """Takes a number in quotes as that number, any other wrong type as absent, and broken Unicode as `?`."""

    def __init__(self, shape: type[T]) -> None:
        self.strictly = msgspec.json.Decoder(shape, strict=False).decode

    def __call__(self, data: bytes | str) -> T:
        try:
            try:
                return self.strictly(data)
            except (msgspec.DecodeError, UnicodeError) as error:
                return self._repair(data, _explain(error))
        except RecursionError:
            raise BadJsonError("the JSON is nested too deeply", "too_deep") from None

    def _repair(self, data: bytes | str, explanation: str) -> T:
        if len(data) > _MAX_REPAIRED_BYTES:  # the general parser needs many times the line's size
            raise BadJsonError(f"{explanation}, and the line is too long to repair", "too_long")
        try:
            tree = json.loads(data if isinstance(data, str) else data.decode(errors="replace"), parse_constant=str)
        except ValueError:
            raise BadJsonError(explanation) from None
        if not isinstance(tree, dict):
            raise BadJsonError("not a JSON object")
        for _ in range(_MAX_MISFITS):
            try:
                return self.strictly(json.dumps(tree, ensure_ascii=False).encode(errors="replace"))
            except msgspec.DecodeError as error:
                if not (path := _ERROR_PATH.search(str(error))):
                    break
                _remove(tree, path[1])
        raise BadJsonError("the JSON does not have the shape of a Muse record")


def _remove(tree: Any, path: str) -> None:
    *parents, last = (name or int(index) for name, index in _PATH_STEP.findall(path))
    for step in parents:
        tree = tree[step]
    del tree[last]


def _explain(error: Exception) -> str:
    if isinstance(error, msgspec.ValidationError | UnicodeError):
        return "not a valid record"
    if "truncated" in str(error):
        return "the line was cut off before the end of its JSON"
    return f"not valid JSON: {str(error).removeprefix('JSON is malformed: ')}"


def text_of(raw: msgspec.Raw) -> str:
    """Decodes a string that was left raw. Any other value gives an empty string."""
    try:
        return _TEXT.decode(raw)
    except msgspec.ValidationError:
        return ""
    except (msgspec.DecodeError, UnicodeError):
        return _TEXT.decode(bytes(raw).decode(errors="replace"))
