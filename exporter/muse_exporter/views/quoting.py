"""Quotes raw text in the sentences of the advice, redacted, and in shell commands, unaltered."""

import json
import os
import re
import shlex
from collections.abc import Sequence

import msgspec

from muse_exporter.settings.model import Settings
from muse_exporter.views import safe
from muse_exporter.views.markdown import fenced
from muse_exporter.words import listing


def code(text: str) -> str:
    """Redacts text, and shows it whole between backticks."""
    return fenced(safe.whole(text))


def safe_path(path: str) -> str:
    """Redacts a path. Its control characters stay, since without them it would name another file."""
    if safe.REDACTED in (redacted := safe.redact(path)):
        return redacted
    # JSON cannot hold a byte that is not UTF-8.
    return re.sub("[\ud800-\udfff]", "\ufffd", path)


def quote(word: str) -> str:
    """Makes one shell word, on one line, with nothing in it that a terminal would act on."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(map(_escaped, word)) + "'"


def _escaped(character: str) -> str:
    if character.isprintable() and character not in "\\'!":
        return character
    is_raw_byte = "\udc80" <= character <= "\udcff"  # of a file name that is not UTF-8
    encoded = character.encode(errors="surrogateescape" if is_raw_byte else "surrogatepass")
    return "".join(f"\\{byte:03o}" for byte in encoded)


def command_line(*words: str | os.PathLike[str]) -> str:
    return " ".join(quote(os.fspath(word)) for word in words)


def exporter_command(settings: Settings, *words: str) -> str:
    """Writes a command of ours, with the options that make it read the same logs and answers.

    Defaults are spelled out too, since the shell that runs it may have other variables or another user.
    """
    # `serve` waits for a folder that is missing, but the other commands refuse it.
    options = [("--logs", path) for path in settings.logs if os.path.exists(path)]
    options.append(("--state-dir", settings.state_dir))
    if settings.config_file:
        options.append(("--config", settings.config_file))
    return command_line("muse-exporter", *words, *(word for flag, path in options for word in (flag, str(path))))


def file_listing(paths: Sequence[str], most: int = 3) -> str:
    return listing([quote(safe_path(path)) for path in paths], most)


def short(sha: str | None) -> str:
    """Abbreviates a commit's id."""
    return sha[:12] if sha and re.fullmatch("[0-9a-f]+", sha) else safe.name(sha or "none")[:12]


def to_json(value: object) -> str:
    """Writes JSON in ASCII, so that no odd character in a file name can act on a terminal."""
    return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"
