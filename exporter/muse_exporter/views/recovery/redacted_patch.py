"""Redacts patches, also inside binary hunks, and says where. Other lines stay byte for byte."""

import base64
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from muse_exporter.views import safe
from muse_exporter.views.recovery.redacted_log import redact_text
from muse_exporter.words import listing

_BINARY = "\nGIT binary patch\n"
_LARGEST_BINARY = 8 * 1024 * 1024
_STRINGS = re.compile(rb"[\t\n\r -~]{12,}|(?:[\t\n\r -~]\x00){12,}")


class RedactedPatch(NamedTuple):
    """A patch without its secrets, and a sentence for each file in it that was altered."""

    text: str
    alterations: list[str]


def redact_patch(patch: str) -> RedactedPatch:
    sections, alterations = [], []
    line_number = 1
    for section in filter(None, re.split(r"(?m)^(?=diff --(?:git|cc) )", patch)):
        header, is_binary, hunks = section.partition(_BINARY)
        redacted, lines = _redact_lines(header)
        name = safe.line(section.partition("\n")[0].removeprefix("diff --git "))
        if lines:
            alterations.append(f"{name}: redacted on line {listing([str(line_number + at) for at in lines], 50)}")
        if is_binary and (objection := _objection_to(hunks)):
            alterations.append(f"{name}: binary content left out, since it {objection}")
            redacted += "\n"
        else:
            redacted += is_binary + hunks
        sections.append(redacted)
        line_number += redacted.count("\n")
    return RedactedPatch("".join(sections), alterations)


def _redact_lines(text: str) -> tuple[str, list[int]]:
    """Redaction also drops control characters, so a line is replaced only where it held a secret."""
    lines = text.split("\n")
    # A key spans lines, and the marks in front of them would get in the way of a rule for a line's start.
    bodies = [line[1:] if line[:1] in "+- " else line for line in lines]
    together = safe.redact("\n".join(bodies)).split("\n")
    altered = []
    for position, (body, redacted) in enumerate(zip(bodies, together, strict=True)):
        if "\\" in redacted:
            redacted = redact_text(redacted).replace("\n", "\\n")
        if redacted != body and safe.REDACTED in redacted:
            lines[position] = lines[position].removesuffix(body) + redacted
            altered.append(position)
    return "\n".join(lines), altered


def _objection_to(hunks: str) -> str | None:
    for content in _inflated(hunks):
        if len(content) > _LARGEST_BINARY:
            return "is too large to search for secrets"
        strings = b"\n".join(_STRINGS.findall(content)).replace(b"\0", b"").decode()
        if safe.redact(strings).count(safe.REDACTED) > strings.count(safe.REDACTED):
            return "holds a secret"
    return None


def _inflated(hunks: str) -> Iterator[bytes]:
    """A hunk is a heading, then lines of deflated bytes in base 85, each after a letter that gives its length."""
    for hunk in hunks.strip().split("\n\n"):
        deflated = b"".join(base64.b85decode(line[1:]) for line in hunk.split("\n")[1:])
        yield zlib.decompressobj().decompress(deflated, _LARGEST_BINARY + 1)
