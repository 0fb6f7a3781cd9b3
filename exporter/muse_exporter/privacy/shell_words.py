"""Splits text into shell commands and their words, each with its place.

Unlike a shell's parser it takes any text: a command that was cut short or put on one line, or prose that quotes one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_BETWEEN_WORDS = re.compile(
    r"(?P<gap>(?:[^\S\n]|\\\r?\n)+)|(?P<comment>#[^\n]*)|(?P<redirect><<<|[\d&]?(?:>[>|&]?|<[<&]?)(?!\())"
    r"|(?P<end>\|\||&&|\|&?\s*|[;&\n()])"
)
_CONTRACTION = re.compile(r"[^\W\d_]+'(?:s|t|d|m|re|ve|ll)?[.,:?!]*(?=\s|\Z)")
_OPENINGS = {"'": "'", "$'": "$'", '"': '"', "`": "`", "$(": ")", "<(": ")", ">(": ")", "(": ")"}
_NEXT_MARK = {
    "": re.compile(r"""\\.|\$'|[$<>]\(|(?<==)\(|['"`]|(?P<stop>[\s;&|<>()])""", re.DOTALL),
    ")": re.compile(r"""\\.|\$'|['"`(]|(?P<stop>\))""", re.DOTALL),
    '"': re.compile(r'\\.|\$\(|`|(?P<stop>")', re.DOTALL),
    "`": re.compile(r"\\.|(?P<stop>`)", re.DOTALL),
    "$'": re.compile(r"\\.|(?P<stop>')", re.DOTALL),
    "'": re.compile(r"(?P<stop>')"),
}
"""What matters next, by the mark that would close the innermost quote."""


class Word(NamedTuple):
    """A word as it was written, quotes included."""

    text: str
    start: int
    is_closed: bool = True
    """False if a quote is left open, so that it runs to the end of the text."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def after(self, prefix: re.Match[str]) -> "Word":
        """The rest of the word after a match at its start, such as the value in `NAME=value`."""
        return Word(self.text[prefix.end() :], self.start + prefix.end())


@dataclass
class SimpleCommand:
    """The words from one operator to the next, without redirections."""

    words: list[Word] = field(default_factory=list)
    here_strings: list[Word] = field(default_factory=list)
    comments: list[Word] = field(default_factory=list)
    output_is_kept: bool = False
    """What it prints goes to a file or another program."""


def simple_commands(text: str, *, is_prose: bool = False) -> Iterator[SimpleCommand]:
    """The commands in `text`. In prose, an apostrophe opens no quote and `#` no comment."""
    command, position, redirect = SimpleCommand(), 0, ""
    while position < len(text):
        mark = _BETWEEN_WORDS.match(text, position)
        if not mark or (is_prose and mark["comment"]):
            contraction = _CONTRACTION.match(text, position) if is_prose else None
            word = Word(contraction[0], position) if contraction else _word_at(text, position)
            _add(command, word, redirect)
            position, redirect = word.end, ""
            continue
        if mark["comment"]:
            command.comments.append(Word(mark[0][1:], position + 1))
        elif mark["end"]:
            command.output_is_kept |= mark[0].startswith("|") and mark[0] != "||"
            yield command
            command = SimpleCommand()
        position, redirect = mark.end(), redirect if mark["gap"] else mark["redirect"] or ""
    yield command


def _add(command: SimpleCommand, word: Word, redirect: str) -> None:
    if redirect == "<<<":
        command.here_strings.append(word)
    elif not redirect or not word.is_closed:
        command.words.append(word)
    elif ">" in redirect and not redirect.startswith("2") and word.text not in ("2", "/dev/null", "/dev/stderr"):
        command.output_is_kept = True


def _word_at(text: str, start: int) -> Word:
    closers, position = [""], start
    while mark := _NEXT_MARK[closers[-1]].search(text, position):
        position = mark.end()
        if mark[0] in _OPENINGS and not mark["stop"]:
            closers.append(_OPENINGS[mark[0]])
        elif mark["stop"] and not closers.pop():
            return Word(text[start : max(mark.start(), start + 1)], start)
    return Word(text[start:], start, is_closed=len(closers) == 1)
