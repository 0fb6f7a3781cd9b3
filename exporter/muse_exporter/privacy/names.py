"""The shapes of names. A field that anyone may fill with a sentence leaves the machine only if it has its shape."""

import re
from enum import Enum

_STATUS = r"(?:draft|open|opened|merged|closed|ready|approved|pending|none|n/a)"
_REFERENCE = r"(?:(?:PR|MR|pull request|pull)[ /-]?)?(?:(?:[\w.-]+/){0,4}[\w.-]+(?=[#!]))?[#!]?\d{1,9}"
_LINK = r"(?:https?://[^\s/]+|(?:[\w-]+\.)+\w+)/\S*\d\S*"


class Shape(Enum):
    """What one kind of name looks like."""

    WORD = r"\w[\w.:/@+-]{0,99}"
    """A tool, model, role, host, version or kind of error."""
    ID = r"[\w.:@+=|-]{1,200}"
    PROGRAM = r"[\w.:\[+-]{1,100}(?: [\w.:-]{1,40}){0,3}"
    """A program with its subcommands."""
    FOLDER = r"[\w.@+-]{1,100}(?: [\w.()+-]{1,30}){0,2}"
    BRANCH = r"[\w.@#+=/&%,()-]{1,255}"
    COMMIT = r"[0-9a-fA-F]{4,64}(?:-dirty)?"
    PHASE = r"[A-Za-z_-]{1,32}"
    PULL_REQUEST = rf"(?i:{_STATUS}|(?:{_REFERENCE}|{_LINK})(?:,? \(?{_STATUS}\)?)?)"

    def fits(self, text: str) -> bool:
        return len(text) <= 500 and re.fullmatch(self.value, text) is not None
