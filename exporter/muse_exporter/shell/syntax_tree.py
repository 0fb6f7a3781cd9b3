"""Runs tree-sitter-bash on a script, first shortening any that would crash or stall it."""

import re
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST_SCRIPT = 32 * 1024
MOST_PUNCTUATION = 2000
"""Recovering from a syntax error takes time by the square of this."""
KEPT_AT_EACH_END = 1000

_BASH = Language(tree_sitter_bash.language())
_PUNCTUATION = re.compile(r"[|&;()\[\]{}<>`$]")
_HEREDOC = re.compile(r"""<<-? ?(['"]?)(\w{1,50})\1[^\n]{0,500}\n""")
# The scanner passes code points to isdigit(), which can read out of bounds:
# https://github.com/tree-sitter/tree-sitter-bash/issues/337
_ASCII_ONLY = bytes(byte if 0 < byte < 128 else ord("_") for byte in range(256))


class SyntaxTree(NamedTuple):
    """A parsed script. It is not `complete` if it was shortened or has a syntax error."""

    root: Node
    source: bytes
    """What the nodes' offsets refer to."""
    complete: bool


def parse_tree(text: str) -> SyntaxTree:
    fits = _is_manageable(text)
    if not fits:
        text = _with_short_heredocs(text)
        text = text if _is_manageable(text) else _both_ends(text)
    source = text.encode(errors="replace")
    root = Parser(_BASH).parse(source.translate(_ASCII_ONLY)).root_node
    return SyntaxTree(root, source, fits and not root.has_error)


def _is_manageable(text: str) -> bool:
    if len(text) <= MOST_PUNCTUATION:
        return True
    return len(text) <= LONGEST_SCRIPT and len(_PUNCTUATION.findall(text)) <= MOST_PUNCTUATION


def _with_short_heredocs(text: str) -> str:
    pieces, position = [], 0
    while (start := _HEREDOC.search(text, position)) and (end := text.find(f"\n{start[2]}", start.end() - 1)) >= 0:
        pieces.append(text[position : min(end, start.end() + KEPT_AT_EACH_END)])
        position = end
    return "".join((*pieces, text[position:]))


def _both_ends(text: str) -> str:
    return text[:KEPT_AT_EACH_END] + " " + text[-KEPT_AT_EACH_END:]
