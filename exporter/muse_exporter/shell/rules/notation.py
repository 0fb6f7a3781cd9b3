"""The compact notation in which the tables list words and phrases."""

from collections.abc import Iterator
from itertools import product

Phrase = tuple[str, ...]
"""A program and its subcommands, such as `("git", "push")`."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> Iterator[Phrase]:
    """Expands `ls|cat, git log|show` to ls, cat, git log and git show. A line's end separates like a comma."""
    for entry in text.replace("\n", ",").split(","):
        yield from filter(None, product(*(choices.split("|") for choices in entry.split())))
