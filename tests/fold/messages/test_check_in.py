import pytest

from muse_exporter.fold.messages.check_in import parse_check_in


@pytest.mark.parametrize(
    "text",
    [
        "**About to:** a b\n**Why:** c\n**Considered:** d\n**If no:** e",
        "- *About to*: a\r\n  b\r\n- why: c\r\n- CONSIDERED: d\r\n- If no: e\r\n",
        "1. About to:\n\na b\n2. Why: c\n3. Considered: d\n4. If no: e",
        "**1. About to:** a b\n\n(2) *Why:* c\n\n3) __Considered__: d\n\n4. **If no**: e",
        "## About to\n\na b\n\n## Why\n\nc\n\n### 3. Considered:\nd\n\n**If no**\ne",
        "Why: c\nIf no: e\nAbout to: a b\nConsidered: d",
    ],
)
def test_a_check_in_is_read_in_any_dress(text):
    check_in = parse_check_in(text)

    assert [answer.split() for answer in check_in.answers] == [["a", "b"], ["c"], ["d"], ["e"]]
    assert check_in.before == ""


@pytest.mark.parametrize(
    "text",
    [
        "Why: it broke.\nIf no: nothing.",
        "I was about to: why: considered: if no: stop",
        "About to finish.\nWhy not?\nConsidered done.\nIf no one minds.",
    ],
)
def test_ordinary_prose_is_no_check_in(text):
    assert parse_check_in(text) is None


def test_each_answer_runs_to_the_next_label_and_a_warning_is_kept():
    about_to = "drop these:\n\n- invoices_old\n  - and its index\n\n```yaml\nwhy: a key, not a label\n```"
    text = f"The backup failed.\n\nAbout to: {about_to}\n\nWhy: unused.\n\nConsidered: no.\n\nIf no: I stop.\n\nOK?"

    check_in = parse_check_in(text)

    assert check_in.before == "The backup failed."
    assert check_in.answers == (about_to, "unused.", "no.", "I stop.\n\nOK?")


def test_a_second_check_in_in_one_message_is_not_lost():
    check_in = parse_check_in("About to: a\nWhy: b\nConsidered: c\nIf no: d\n\nAbout to: drop prod\nWhy: e")

    assert check_in.answers == ("a", "b", "c", "d\n\nAbout to: drop prod\nWhy: e")


def test_a_check_in_inside_a_fence_is_one():
    assert parse_check_in("```\nAbout to: a\nWhy: b\nConsidered: c\nIf no: d\n```").about_to == "a"
