import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muse_exporter.privacy import for_display, for_display_lines, for_export, name, redact

TOKEN = "sk-" + "q" * 32
CONTROLS = [
    *("\x1b[1;31m", "\x1b[?25l", "\x9b0m", "\x1b(B", "\x1b]0;title\x07", "\x1b]8;;file:///x\x1b\\", "\x1bPq\x1b\\"),
    *("\x1b", "\x00", "\x08", "\x7f", "\x85", "\xad", "\u200b", "\u202e", "\u2066", "\u2028", "\ufeff", "\ud800"),
    "\U000e0041",
]
PIECES = [
    *CONTROLS,
    *"\n\r\t \"'\\=:@/?#-|",
    TOKEN,
    "password",
    "token",
    "https://",
    "a.io",
    "x1",
    "mysql",
    " -p",
    " is ",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@pytest.mark.parametrize("control", CONTROLS, ids=ascii)
def test_a_control_anywhere_hides_nothing(control):
    text = f"use {TOKEN} or PASSWORD=hunter2"
    for position in range(len(text) + 1):
        assert redact(text[:position] + control + text[position:]) == "use [redacted] or PASSWORD=[redacted]"
    assert redact(f"glued{control}{TOKEN}") == "glued[redacted]"


@pytest.mark.parametrize("torn", ["\x1b[", "\x1b[7", "\x1b[ ", "\x9b1;"], ids=ascii)
def test_a_torn_escape_that_takes_a_secrets_first_letter_hides_nothing(torn):
    assert redact(f"a{torn}{TOKEN}") == "a[redacted]"
    assert redact(f"a{torn}TOKEN=abc") == "aOKEN=[redacted]"


@given(texts)
@settings(derandomize=True, deadline=None, database=None, max_examples=300)
def test_any_text_comes_out_plain_with_its_lines_and_stays_so(text):
    redacted = redact(text)
    assert (redact(redacted), redacted.count("\n")) == (redacted, text.count("\n"))
    line = for_display(text, 30)
    assert len(line) <= 30
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, line))


@pytest.mark.parametrize("shorten", [for_display, for_display_lines, name, lambda text, n: for_export(text, (), n)])
def test_a_cut_never_leaves_part_of_a_secret(shorten):
    for limit in range(60):
        shown = shorten(f"use {TOKEN} as amqp://dev:qqqq@mq", limit)
        assert len(shown) <= limit
        assert "qq" not in shown


def test_nor_does_the_end_of_the_search_in_a_long_text():
    for padding in range(16_540, 16_590):
        assert "qq" not in for_display(f"{' ' * padding}{TOKEN} and so on and so on and so on")


def test_shapes():
    assert for_display("  a\r\n\tb\rc  ") == "a b c"
    assert for_display("a" * 100_000, 5) == "aaaa…"
    assert for_display("password:\n  hunter2") == "password: [redacted]"
    assert for_display_lines("\n  a\r\n\tb\n") == "  a\n    b"
    assert name("feat/docs.io/x") == "feat/docs.io/x"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://GitHub.com/acme/app/pull/7?tab=x", "see https://GitHub.com/acme/app/pull/7?[redacted]"),
        ("https://ci.corp.test:8443/job", "https://ci.corp.test:8443/job"),
        ("(https://other.test/a), s3://bucket/key.", "([url]), [url]."),
        ("https://github.com.other.test/ https://notgithub.com", "[url] [url]"),
        ("https://github.com@other.test/ https://other.test/@github.com", "[url] [url]"),
        ("https://other.test\\.corp.test/", "[url]"),
        ("https://github.com/to/https://other.test", "[url]"),
        ("www.other.test other.com/path git@other.test:acme/app", "[url] [url] [url]"),
        ("edit src/app.py and README.md", "edit src/app.py and README.md"),
    ],
)
def test_only_urls_of_allowed_hosts_leave(text, expected):
    assert for_export(text, ["github.com", "*.corp.test"]) == expected


@pytest.mark.parametrize("text", ["#token:://ut>u0s)", "apiKey :://git@a", '"password-x\\":\\"hunte.io/\\":\\nk2'])
def test_removing_a_url_leaves_nothing_more_to_redact(text):
    assert for_export(for_export(text, ()), ()) == for_export(text, ())
