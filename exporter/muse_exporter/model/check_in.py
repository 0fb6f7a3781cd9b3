"""Recognises a check-in: an agent's four lines before an action that it wants a person to approve."""

import re
from typing import NamedTuple

LABELS = ("About to", "Why", "Considered", "If no")
# A label may be a bullet, a quote or a heading, and bold on either side of its colon.
_LABELLED_LINE = re.compile(rf"[\s>#*_•\d.)-]{{0,12}}({'|'.join(LABELS)})[*_]{{0,2}}:(?:[*_]{{2}})?(.*)", re.IGNORECASE)


class CheckIn(NamedTuple):
    """The four answers, in the order of `LABELS`."""

    about_to: str
    why: str
    considered: str
    if_no: str


def parse_check_in(text: str) -> CheckIn | None:
    """The check-in in a message, or None unless all four labels are there."""
    if "if no" not in text.lower():
        return None
    answers: dict[str, list[str]] = {}
    current: list[str] | None = None
    for line in text.splitlines():
        if labelled := _LABELLED_LINE.match(line):
            current = answers[labelled[1].casefold().capitalize()] = [labelled[2]]
        elif current is not None and line.strip():
            current.append(line)
        elif current is not None and any(part.strip() for part in current):
            current = None
    if not answers.keys() >= set(LABELS):
        return None
    return CheckIn(*("\n".join(answers[label]).strip() for label in LABELS))
