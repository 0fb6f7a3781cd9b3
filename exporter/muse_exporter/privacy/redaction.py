"""Runs every rule over a text and blanks what any of them finds."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from muse_exporter.controls import split_at_controls
from muse_exporter.privacy import addresses, clients, fields, randomness, stores, tokens
from muse_exporter.privacy.rule import REDACTED, Extent, Rule, replaced

_RULES = (*tokens.RULES, *fields.RULES, *clients.RULES, *stores.RULES, *addresses.RULES)
_MAX_PASSES = 8
_SHORTEST_FRAGMENT = 8


def redact(text: str, *, may_look_random: bool = False) -> str:
    """The text without secrets, e-mail addresses, escapes or control characters. It keeps its number of lines.

    With `may_look_random`, as for an id, only secrets of a known kind are blanked.
    """
    find = _find_known if may_look_random else _find_any
    # Blanking one secret can bare the edge of another, so go on until nothing changes.
    for _ in range(_MAX_PASSES):
        pieces = split_at_controls(text)
        visible = "".join(pieces[::2])
        redacted = replaced(visible, [*find(visible), *_find_between_controls(pieces, find)], _blank)
        if redacted == text:
            return text
        text = redacted
    return _blank(text)


def _find_between_controls(pieces: list[str], find: Callable[[str], Iterator[Extent]]) -> Iterator[Extent]:
    """A control may be all that parts a secret from the word before, and a torn escape ends in its first letter."""
    if len(pieces) == 1:
        return
    offset = 0
    for control, fragment in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if len(fragment) >= _SHORTEST_FRAGMENT:
            for lead in {"", control[-1:] if control[-1:].isalpha() else ""}:
                shift = offset - len(lead)
                yield from ((max(shift + start, offset), shift + end) for start, end in find(lead + fragment))
        offset += len(fragment)


def _find_any(text: str) -> Iterator[Extent]:
    yield from randomness.find(text)
    yield from _find_known(text)


def _find_known(text: str) -> Iterator[Extent]:
    lowered, by_hint = text.lower(), _rules_by_hint()
    for rule in {rule for hint in by_hint if hint in lowered for rule in by_hint[hint]}:
        yield from rule.find(text)


@cache
def _rules_by_hint() -> dict[str, list[Rule]]:
    index: dict[str, list[Rule]] = {}
    for rule in _RULES:
        for hint in rule.hints:
            index.setdefault(hint, []).append(rule)
    return index


def _blank(secret: str) -> str:
    if "\n" not in secret:
        return REDACTED if secret else ""
    # Each line keeps its indent and its mark in a patch.
    return re.sub(r"(?m)^([+-]?+[ \t]*+)[^\r\n]+", rf"\1{REDACTED}", secret)
