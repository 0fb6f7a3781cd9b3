"""Writes text into Markdown so that it stays text: no markup, link, mention or table cell can come from it."""

import re
from collections.abc import Iterable, Sequence

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
"""What stands between equal runs of backticks."""

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=\d)[.)](?= |$)")
# GitHub makes links and notifications of these even behind a backslash.
_LINKED = re.compile(r"(?<!\S)(\S*(?:@\w|#\d|://|\bwww\.|\bGH-\d)\S*)", re.IGNORECASE)


def fenced(raw: str) -> str:
    """Text as it is, with more backticks around it than in it."""
    inner = max(map(len, re.findall("`+", raw)), default=0)
    fence, space = "`" * (inner + 1), " " if inner else ""
    return f"{fence}{space}{raw}{space}{fence}"


def code(raw: str) -> str:
    """A code span on one line, or nothing for a blank text."""
    line = " ".join(raw.split())
    return fenced(line) if line else ""


def text(raw: str) -> str:
    """One line of text. What it has between backticks is set as code, and all else is escaped."""
    pieces = CODE_SPAN.split(" ".join(raw.split()))
    spans = zip(pieces[2::3], pieces[3::3], strict=True)
    written = [*_plain(pieces[0]), *(each for span, after in spans for each in (code(span), *_plain(after)))]
    line = ""
    for piece in filter(None, written):  # backticks that touch would make another fence
        line += f" {piece}" if line.endswith("`") and piece.startswith("`") else piece
    return line


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells go through `text`."""
    lines = (" | ".join(re.sub(r"\\?\|", r"\\|", text(cell)) for cell in row) for row in (header, *rows))
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join((first, "|" + "---|" * len(header), *rest))


def _plain(raw: str) -> list[str]:
    words = _LINKED.split(raw)
    return [code(word) if position % 2 else _MARKUP.sub(r"\\\g<0>", word) for position, word in enumerate(words)]
