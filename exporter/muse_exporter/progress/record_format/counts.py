"""Parses the test counts that a record declares, as text or as a JSON object."""

import re
from collections.abc import Mapping

from muse_exporter.model.vocabulary import TestCounts, Unit

_MAX_TEXT = 2000
_MAX_COUNT = 10**9
_WORDS = {
    **dict.fromkeys(("pass", "passed", "passes", "passing", "ok", "green"), "passed"),
    **dict.fromkeys(("fail", "failed", "failing", "fails", "failure", "failures"), "failed"),
    **dict.fromkeys(("error", "errors", "errored"), "errors"),
    **dict.fromkeys(("skip", "skipped", "ignored"), "skipped"),
    **dict.fromkeys(("done", "run", "ran", "completed"), "done"),
    **dict.fromkeys(("total", "planned", "collected"), "total"),
    "xfailed": "xfailed",
    "xpassed": "xpassed",
}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_NUMBER = r"(?<![\w./-])(?<!\d,)(\d{1,9})(?![\d%]|[.,]\d)"
_GROUPED_DIGITS = re.compile(r"(?<![\d,.])\d{1,3}(?:[,.'\u00a0\u202f]\d{3})+(?!\d)")
# Compiled at their first use, which most beats never reach.
_OWN_NUMBER = rf" ?[:=]| \d++(?! (?:tests? )?(?:{_WORD})\b| ?[/%]|\S*\w)"  # in `84/127 failed 4`, not 84 have failed
_FRACTION = (
    rf"(?:(?<!\d )\b({_WORD}):? )?"
    rf"{_NUMBER} ?(?:/|of|out of) ?(\d{{1,9}}|\?)(?![\d/%]|[.,]\d)"
    rf"(?: (?:tests? )?({_WORD})\b(?!{_OWN_NUMBER}))?"
)
_OF_TOTAL = r"(?:(?<=ed )|(?<=ing )|(?<=out ))of"
_LABELLED_NUMBER = (
    rf"{_NUMBER} (?:tests? )?(?:(?:still|known|new|are|in) )?({_WORD})\b|\b({_WORD}|{_OF_TOTAL}) ?[:= ] ?{_NUMBER}"
)
_HINT = "is not a count such as `84 / 127` or `80 passed, 4 failed`"


def counts_from_text(text: str) -> TestCounts | None:
    """Parses `84/127`, `80 passed, 4 failed` and their like. None for words without a number, such as `not run yet`."""
    if usual := re.fullmatch(r"([0-9]{1,9}) ?/ ?([0-9]{1,9})", text):
        return _add_up({"done": int(usual[1]), "total": int(usual[2])}, finished=False)
    text = _GROUPED_DIGITS.sub(lambda digits: re.sub(r"\D", "", digits[0]), text[:_MAX_TEXT].lower())
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[*`]", "", text)).strip()
    if not re.search(r"\d", text):
        return None
    stated = {"done": int(text)} if re.fullmatch(r"\d{1,9}", text) else _stated_in(text)
    if not stated:
        raise ValueError(_HINT)
    return _add_up(stated, finished=False)


def _stated_in(text: str) -> dict[str, int]:
    stated: list[tuple[str, str]] = []
    for fraction in re.finditer(_FRACTION, text):
        before, count, total, after = fraction.groups()
        stated.append((after or before or "done", count))
        if total != "?":
            stated.append(("total", total))
    for count, word, leading_word, trailing_count in re.findall(_LABELLED_NUMBER, re.sub(_FRACTION, ";", text)):
        stated.append(("total" if leading_word == "of" else word or leading_word, count or trailing_count))
    counts: dict[str, int] = {}
    for word, count in stated:
        if counts.setdefault(_WORDS[word], int(count)) != int(count):
            raise ValueError("gives more than one count; state the sum")
    return counts


def counts_from_object(fields: Mapping[str, object]) -> TestCounts | None:
    """Parses an object such as `{"passed": 80, "total": 127}`. None if it has no count."""
    stated = {}
    for key, value in fields.items():
        if key.lower() in _WORDS and value is not None:
            spelled = str(len(value) if isinstance(value, list) else value).removesuffix(".0")  # a list of names
            if not re.fullmatch(r"[0-9]{1,9}", spelled):
                raise ValueError(f"has a `{key.lower()}` that is not a whole number from 0 to {_MAX_COUNT - 1:,}")
            stated[_WORDS[key.lower()]] = int(spelled)
    unit = Unit.PACKAGES if fields.get("unit") == Unit.PACKAGES else Unit.TESTS
    return _add_up(stated, finished=fields.get("finished") is True)._replace(unit=unit) if stated else None


def _add_up(stated: Mapping[str, int], *, finished: bool) -> TestCounts:
    failed = stated.get("failed", 0) + stated.get("errors", 0)
    skipped = stated.get("skipped", 0) + stated.get("xfailed", 0)
    # What is done, and not said to have failed or been skipped, has passed.
    passed = stated.get("passed", stated["done"] - failed - skipped if "done" in stated else 0)
    passed += stated.get("xpassed", 0) if "passed" in stated else 0
    counts = TestCounts(passed, failed, skipped, stated.get("total"), finished)
    if passed < 0 or counts.done != stated.get("done", counts.done):
        raise ValueError("has passed, failed and skipped tests that do not add up to those done")
    if counts.done >= _MAX_COUNT:
        raise ValueError(f"adds up to more than {_MAX_COUNT - 1:,} tests")
    if counts.total is not None and counts.done > counts.total:
        raise ValueError("has more tests done than its total")
    return counts
