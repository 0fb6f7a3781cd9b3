"""Tells whether output is new, once times, process ids and temporary names are left out."""

import re
import zlib
from functools import lru_cache

from muse_exporter.model.stall import Printing
from muse_exporter.test_counts.lines import without_escapes

_COMPARED = 16_384
"""Characters at each end of an output."""
_RECENT_OUTPUT = 4096
_LATEST_LINES = 4
_READ_EVERY = 30.0

_TEMPORARY = r"\btmp[._-]?\w{6,}|\b(?:pytest-|go-build)\d+|(?<=/tmp/)[\w.-]*?[._-](?=[a-z]*[A-Z\d])[A-Za-z\d]{6,}\b"
_NOISE = re.compile(
    "|".join(
        (
            r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]{6,}",
            r"\d{4}-\d\d-\d\dT\d\d[\d_-]{6,12}Z?|(?<=\.)\d+:[3-6]\d{4}\b|\b\d+ \(\w+ ago\)",
            r"(?<!\d)(?:\d{4}[-/]\d\d[-/]\d\d|\d+(?::\d\d)+(?:[.,]\d+)?|1[6-9]\d{8,17}(?:\.\d+)?)",
            r"(?<![\d.])(?:[\d.]++ ?(?:[nuµm]?s|m|h|secs?|seconds?|mins?|minutes?|hours?)(?![a-z]) ?)+",
            r"(?i:(?:less than |about )?an? (?:second|minute|hour)) ",
            r"\b(?i:pid|process|attempt|retry|try|poll|seed|elapsed\w*|duration\w*|\w+_(?:ms|secs?|seconds|at))"
            r"[\\\"':=# ]{1,5}[\d.]+",
            r"(?i:(?:request|trace|chunk)[-_ ]?id)[\\\"':= ]{1,6}[\w-]+",
            r"(?<=\w\[)\d{3,}(?=\]:)|(?<=\[)(?<![\w\])]\[)\d{4,7}(?=\])|(?<=\(node:)\d+",
            _TEMPORARY,
        )
    ),
    re.ASCII,
)
_COMMAND_NOISE = re.compile(
    rf"\bsleep [\d.]+[smh]?[ ;&]*|(?<=\btimeout )[\d.]+| 2>&1| ?\| ?(?:head|tail) -(?:n ?)?\d+|{_TEMPORARY}"
    r"|^(?:#.*\n|echo [^;&|>$\n]*(?:;|&&) ?)+",
    re.ASCII,
)
_LISTS_PROCESSES = re.compile(r"(?:^|[ ;&|(])(?:ps|pgrep|top|uptime)(?: |$)")
_LINE_NUMBER = re.compile(r"(?<=:)\d+|(?<=line )\d+")
_SLEEPS = re.compile(r"\bsleep \d")


def sleeps(command: str) -> bool:
    return _SLEEPS.search(command) is not None


def of_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(maxsize=8)  # asked for at each stage of a call
def of_command(command: str) -> int:
    """A number that is equal for commands which differ only in waits, temporary names, captions or lines shown."""
    may_be_noisy = any(sign in command for sign in ("sleep ", "timeout ", "tmp", "|", "2>", "#", "echo "))
    return of_text(_COMMAND_NOISE.sub("", command) if may_be_noisy else command)


@lru_cache(maxsize=32)  # a repeat mostly prints the very same, and the noise is slow to find
def of_output(output: str, command: str = "") -> int:
    """A number that is equal for outputs that say the same. In a list of processes, no number says anything."""
    text = _without_noise(output)
    return of_text(" ".join((re.sub(r"[\d.]+", "", text) if _LISTS_PROCESSES.search(command) else text).split()))


def of_failure(output: str) -> int:
    """As `of_output`, and without line numbers, which every edit moves."""
    return of_output(_LINE_NUMBER.sub("", _without_noise(output)))


def both_ends(output: str) -> str:
    """As much of an output as is compared."""
    return output if len(output) <= 2 * _COMPARED else output[:_COMPARED] + output[-_COMPARED:]


def _without_noise(output: str) -> str:
    return _NOISE.sub("", without_escapes(both_ends(output)))


class OutputWatch:
    """Follows what one open command prints, to tell a build from a loop that prints the same lines for ever."""

    __slots__ = ("_read_at", "_recent", "_repeats", "printing")

    def __init__(self) -> None:
        self.printing = Printing()
        self._recent = ""
        self._read_at = 0.0
        self._repeats = False

    def add(self, text: str, at: float) -> None:
        self.see(self._recent + text, at)

    def see(self, output: str, at: float) -> None:
        """Takes the output so far, or its end. It is read at most twice a minute, since a command may pour it out."""
        self._recent = output[-_RECENT_OUTPUT:]
        news_at = self.printing.news_at
        if at - self._read_at >= _READ_EVERY:
            lines = [line for line in map(str.strip, _without_noise(self._recent).splitlines()) if line]
            if (
                not self._recent.endswith(("\n", "\r"))
                and lines
                and any(each.startswith(lines[-1]) for each in lines[:-1])
            ):
                lines.pop()  # half of a line that it has printed before
            earlier, latest = lines[:-_LATEST_LINES], lines[-_LATEST_LINES:]
            self._repeats = bool(earlier) and set(latest) <= set(earlier)
            self._read_at, news_at = at, at if earlier and not self._repeats else news_at
        if not self._repeats:
            self.printing = Printing(at, news_at)
