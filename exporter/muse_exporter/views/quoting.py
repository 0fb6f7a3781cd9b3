"""Names, lists and commands as the advice words them."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Sequence

import msgspec

from muse_exporter import privacy


def safe_path(path: str) -> str:
    """Redacted, but with its control characters: without them it would name another file."""
    if privacy.REDACTED in (redacted := privacy.redact(path)):
        return redacted
    # JSON cannot hold a byte that is not UTF-8.
    return re.sub("[\ud800-\udfff]", "\ufffd", path)


def safe_paths(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(map(safe_path, paths)))


def quote(word: str) -> str:
    """One shell word, on one line, with nothing in it that a terminal would act on."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(map(_escaped, word)) + "'"


def _escaped(character: str) -> str:
    if character.isprintable() and character not in "\\'!":
        return character
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="surrogatepass"))


def command_line(*words: str | os.PathLike[str]) -> str:
    return " ".join(quote(os.fspath(word)) for word in words)


def code(text: str) -> str:
    return f"`{text}`"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listing(names: Sequence[str], most: int = 3) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def file_listing(paths: Sequence[str], most: int = 3) -> str:
    return listing([quote(path) for path in paths], most)


def short(sha: str | None) -> str:
    return (sha or "none")[:12]


def is_sha(text: str) -> bool:
    """What passes can be handed to git: it is no option and no range."""
    return re.fullmatch(r"[0-9a-f]{7,64}", text) is not None


def to_json(value: object) -> str:
    """In ASCII, so that no odd character in a file name can act on a terminal."""
    return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"
