"""Recognises a check-in in a message, by its four labels."""

import re
from inspect import cleandoc

from muse_exporter.model.check_in import LABELS, CheckIn

# A label may be numbered, a bullet, a quote or a heading, and bold on either side of its colon.
# On a line of its own it needs no colon.
_LABEL = re.compile(
    rf"[\s>#*_•\d.()-]{{0,16}}({'|'.join(LABELS)})[*_]{{0,3}}(?: ?:(?:[*_]{{1,3}}(?!\S)|\*\*)?|\s*$)", re.IGNORECASE
)
_FENCE = re.compile(r"\s*(```|~~~)")


def parse_check_in(message: str, choices: str = "") -> CheckIn | None:
    """The check-in in a message that ends with `choices`, or None unless all four labels are there."""
    if "if no" not in message.lower():
        return None
    lines = message.removesuffix(choices).splitlines()
    # The check-in itself may be in a fence, or may leave one open.
    parts = _parts(lines, skip_code=True) or _parts(lines, skip_code=False)
    if parts is None:
        return None
    before, about_to, why, considered, if_no = (cleandoc("\n".join(parts[label])).strip() for label in ("", *LABELS))
    return CheckIn(about_to, why, considered, if_no, before, choices, message)


def _parts(lines: list[str], *, skip_code: bool) -> dict[str, list[str]] | None:
    """The lines under each label, and under "" those before the first. A label that comes again is only text."""
    current: list[str] = []
    parts, in_code = {"": current}, False
    for line in lines:
        in_code ^= skip_code and _FENCE.match(line) is not None
        found = None if in_code else _LABEL.match(line)
        if found and (label := found[1].casefold().capitalize()) not in parts:
            current = parts[label] = [line[found.end() :]]
        else:
            current.append(line)
    return parts if parts.keys() >= set(LABELS) else None
