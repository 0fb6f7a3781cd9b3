"""Splits an agent's Markdown message into the sentences that it says in its own voice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_CITED = re.compile(
    r"(?P<ticks>`{1,3})[^`]{1,400}(?P=ticks)"
    r'|"[^"\n]{1,400}"|“[^”\n]{1,400}”'
    r"|(?<!\w)['\u2018](?:[^'\u2019\n]|['\u2019](?=\w)){1,400}['\u2019](?!\w)"
    r"|https?://[^\s)]*[^\s).,?]"
)
_SENTENCE = re.compile(r"\S.*?(?:(?<!e\.g)(?<!i\.e)[.!?][*_)]{0,4}(?=\s)|(?=\n[^a-z])|$)", re.DOTALL)
_DECORATION = re.compile(r"^\W+|(?<=[\w?:.!])[^\w?:.!]+$|[*_]")
_CONTRACTIONS = {
    "can't": "cannot",
    "can not": "cannot",
    "won't": "will not",
    "n't": " not",
    "'ll": " will",
    "'m": " am",
    "'ve": " have",
    "'re": " are",
    "'d": " would",
    "here's": "here is",
    "it's": "it is",
    "that's": "that is",
}
_CONTRACTION = re.compile("|".join(_CONTRACTIONS))


class Block(NamedTuple):
    """A paragraph, a heading or an item of a list, as it was written."""

    text: str
    is_heading: bool
    bullet: str
    """The `-` or `1.` of an item, else empty."""


class Sentence(NamedTuple):
    """One sentence, and where it stands."""

    words: str
    """In lower case and spelled out, with a run of x for code, an address or a quotation."""
    block: int
    offset: int


def blocks_of(message: str) -> list[Block]:
    """The message without its code blocks, tables and quotations.

    A block quote that ends the message, and that no colon leads up to, is a call-out in the agent's own voice.
    """
    blocks: list[Block] = []
    quotes, bullet, opened = 0, "", ""
    tokens = _MARKDOWN.parse(message)
    last_block = next((token for token in reversed(tokens) if token.level == 0 and token.nesting >= 0), None)
    for token in tokens:
        if token.tag == "blockquote":
            is_call_out = token is last_block and not (blocks and blocks[-1].text.rstrip("*").endswith(":"))
            quotes += 0 if is_call_out else token.nesting
        elif token.tag == "li":
            bullet = token.info + token.markup if token.nesting > 0 else ""
        elif token.type == "inline" and not quotes and opened in ("paragraph_open", "heading_open"):
            blocks.append(Block(token.content, opened == "heading_open", bullet))
        opened = token.type
    return blocks


def sentences_of(blocks: list[Block]) -> Iterator[Sentence]:
    """Every sentence of the blocks, in order."""
    for index, block in enumerate(blocks):
        own_words = _CITED.sub(lambda cited: "x" * len(cited[0]), block.text)
        for sentence in _SENTENCE.finditer(own_words):
            if words := _spelled_out(sentence[0]):
                yield Sentence(words, index, sentence.start())


def _spelled_out(sentence: str) -> str:
    plain = " ".join(sentence.lower().replace("\u2019", "'").replace("\uff1f", "?").split())
    return _DECORATION.sub("", _CONTRACTION.sub(lambda short: _CONTRACTIONS[short[0]], plain))
