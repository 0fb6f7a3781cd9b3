"""Tells commits that move the work on from commits that only go back and forth."""

import re
from collections import deque

from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome

_RECENT_EDITS = 24
_REVERTS_LAST_COMMIT = re.compile(r"\bgit revert [\w -]*\bHEAD(?![~^.])")
_SED = re.compile(r"""sed -i ['"]?s/(?P<old>[^/]+)/(?P<new>[^/]+)/g?['"]? (?P<path>[\w./-]+)""")
_ONLY_RECORDS = ("git add", "git commit", "git push")


class Undoing:
    """Follows what one agent changes from commit to commit. Whatever is not known to go back counts as new work."""

    def __init__(self) -> None:
        self._earlier_texts: deque[int] = deque(maxlen=_RECENT_EDITS)
        """Fingerprints of what recent edits replaced or wrote."""
        self._went_back = self._went_on = self._last_commit_went_back = False

    def goes_back(self, call: Call) -> bool:
        """Takes a closed call, and says whether it put back what was there before."""
        if call.began_at is None or _changes_nothing(call):
            return False
        goes_back = bool(_REVERTS_LAST_COMMIT.search(call.summary)) or self._restores_text(call)
        self._went_back |= goes_back
        self._went_on |= not goes_back
        return goes_back

    def commit_moves_on(self) -> bool:
        """Takes a commit. The one after a step back does not move on yet, since it may be the next to be undone."""
        was_undoing, self._last_commit_went_back = self._last_commit_went_back, self._went_back and not self._went_on
        self._went_back = self._went_on = False
        return not (was_undoing or self._last_commit_went_back)

    def _restores_text(self, call: Call) -> bool:
        arguments = call.arguments
        if sed := _SED.fullmatch(arguments.command or ""):
            path, old, new = sed["path"], sed["old"], sed["new"]
        elif call.action is Action.EDIT and (old := arguments.content or arguments.find):
            path, new = arguments.path, arguments.content or arguments.replace
        else:
            return False
        restores = hash((path, new)) in self._earlier_texts
        self._earlier_texts.append(hash((path, old)))
        return restores


def _changes_nothing(call: Call) -> bool:
    if (command := call.command) is None:
        return call.action is Action.READ or (call.action is Action.EDIT and call.outcome is not Outcome.OK)
    if command.edits_files or command.unknown_programs or "git revert " in call.summary:
        return False
    return command.read_only or command.runs_tests or call.label in _ONLY_RECORDS
