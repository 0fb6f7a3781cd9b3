"""Text stays text in Markdown."""

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from muse_exporter.views import markdown

PIECES = [*"`*_[]()<>!#|~\\&-+=. \n", "``", "1", "a", "@ann", "<b>", "http://a.example", "&amp;", "#12"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


def tokens(written):
    blocks = MarkdownIt("js-default", {"html": True}).parse(written)
    return [token for block in blocks for token in block.children or [block]]


@given(TEXTS)
@example("2026. A year")
@example("`a`@ann `b")
def test_text_yields_only_text_and_code(raw):
    found = tokens(markdown.text(raw))
    assert {token.type for token in found} <= {"paragraph_open", "paragraph_close", "text", "code_inline"}
    assert not any(mark in token.content for token in found if token.type == "text" for mark in ("@ann", "#12", "://"))
    letters = str.maketrans("", "", "` \n")
    assert "".join(token.content for token in found).translate(letters) == raw.translate(letters)


@given(TEXTS)
def test_a_cell_stays_one_cell(raw):
    found = tokens(markdown.table(["a", "b"], [[raw, "last"]]))
    assert [token.content for token in found if token.content][-1] == "last"
    assert not {token.type for token in found} & {"html_inline", "link_open", "em_open", "strong_open"}


def test_one_very_long_word_is_read_once():
    word = "a" * 200_000  # a search from each of its letters would take minutes
    assert markdown.text(f"{word} @ann") == f"{word} `@ann`"
