"""Secrets of no known kind: long strings that look drawn at random."""

import re
from collections.abc import Iterator

from muse_exporter.privacy.rule import Extent

_SHORTEST = 24
_CANDIDATE = re.compile(rf"[A-Za-z0-9+/_-]{{{_SHORTEST},}}={{0,2}}")
_PUBLIC_ID = r"(?:call|toolu|msg|resp|req|fc|run|chatcmpl|sha(?:1|256|384|512))[_-]"
_WORD = r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{2}(?=[A-Z][a-z])|(?<![A-Z])[A-Z]{3,}+[_/-]|[_/-]"
_LONGEST_DIGEST = 64


def find(text: str) -> Iterator[Extent]:
    for candidate in _CANDIDATE.finditer(text):
        if re.match(_PUBLIC_ID, candidate[0]):
            continue
        if _is_random_base64(candidate[0]):
            yield candidate.span()
            continue
        for part in re.finditer(rf"[A-Za-z0-9]{{{_SHORTEST},}}", candidate[0]):
            is_id = re.search(rf"{_PUBLIC_ID}\Z", candidate[0][max(0, part.start() - 9) : part.start()])
            if not is_id and (_is_random_base64(part[0]) or _is_random_in_one_case(part[0])):
                yield candidate.start() + part.start(), candidate.start() + part.end()


def _is_random_base64(text: str) -> bool:
    """Names and paths are mostly made of words. In random text, runs of lower-case letters are short."""
    if text.islower() or text.isupper():
        return False
    if not re.search(r"[A-Z]{2}|[0-9][A-Za-z]+[0-9]|[+=]", text):  # camelCase, however short its words
        return False
    text = re.sub(r"(?<![A-Za-z0-9])(?:[0-9a-f]{4,}|[0-9A-F]{4,})(?![A-Za-z0-9])", "", text)
    in_words = sum(map(len, re.findall(_WORD, text)))
    turns = len(re.findall(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])", text))
    lower, upper = sum(map(str.islower, text)), sum(map(str.isupper, text))
    mixed = min(lower, upper) >= 0.13 * len(text)
    return len(text) >= _SHORTEST and mixed and turns >= 0.2 * len(text) and in_words < 1.35 * turns


def _is_random_in_one_case(text: str) -> bool:
    if re.fullmatch(r"[0-9a-fA-F]+", text):
        # Commits, digests and trace ids are hexadecimal, and nothing tells them from a key of the same length.
        return len(text) > _LONGEST_DIGEST and len(set(text)) > 10
    return len(text) >= 32 and (text.islower() or text.isupper()) and len(re.findall(r"[0-9]+", text)) >= len(text) / 9
