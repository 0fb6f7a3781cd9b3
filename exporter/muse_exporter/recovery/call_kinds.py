"""What a call may have done to the workspace, judged by its tool, its command and how it ended."""

import re

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.effects import was_cut_off
from muse_exporter.model.progress_record import PROGRESS_FOLDER
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome

BOOKKEEPING_FOLDERS = (AGENT.workspace_folder, PROGRESS_FOLDER)
"""The folders of a workspace whose changes are not the session's work."""

_MOVES_HEAD = re.compile(
    r"\b(?:git|gh|glab)\b.*\b(?:checkout|switch|reset|pull|rebase|merge|revert|cherry-pick|am|bisect)\b"
)
_DELETES = re.compile(r"\b(?:rm|mv|unlink|delete|clean|apply|patch|checkout|switch|reset|pull|merge|rebase)\b")


def is_lost(call: Call) -> bool:
    """It began, and the log holds no end of it."""
    return call.began_at is not None and call.outcome in (None, Outcome.UNKNOWN)


def is_unrecognised(call: Call) -> bool:
    """Nothing says what it does: a program that no rule knows, or a plug-in's tool."""
    if call.command:
        return bool(call.command.unknown_programs)
    return call.action is Action.SHELL or (call.action is Action.OTHER and not AGENT.is_bookkeeping_tool(call.tool))


def may_have_landed(edit: Call) -> bool:
    return edit.began_at is not None and (edit.outcome in (Outcome.OK, None) or was_cut_off(edit))


def is_edit(call: Call) -> bool:
    """It changed a file, as a tool or as a command such as `sed -i`."""
    if call.action is Action.EDIT:
        is_bookkeeping = any(part in BOOKKEEPING_FOLDERS for part in (call.arguments.path or "").split("/")[-3:-1])
        return may_have_landed(call) and not is_bookkeeping
    return call.began_at is not None and call.command is not None and call.command.edits_files


def commits(call: Call) -> bool:
    return call.command is not None and call.command.commits


def ran_since(call: Call, since: float) -> bool:
    return call.began_at is not None and (call.ended_at or call.began_at) >= since


def may_write(call: Call) -> bool:
    if call.command is None:
        return is_unrecognised(call)
    # A dev server runs for hours, and would explain whatever anyone did meanwhile.
    return not (call.command.read_only or call.command.serves)


def only_tests(call: Call) -> bool:
    """It runs tests and nothing else that writes. Tests leave caches, but do not rewrite or delete source files."""
    command = call.command
    return command is not None and command.runs_tests and not (command.edits_files or command.unknown_programs)


def may_undo_edits(call: Call) -> bool:
    """Tests, a build or a push may write files, but do not take one back to what it was before the session."""
    command = call.command
    return command is None or command.edits_files or not command.ends_by_itself or may_move_head(call)


def may_delete(call: Call) -> bool:
    """It may delete a file without naming it."""
    if call.command is None or call.command.unknown_programs:
        return True
    return _DELETES.search((call.arguments.command or "")[:4096]) is not None


def may_move_head(call: Call) -> bool:
    if call.command is None or call.command.commits or call.command.unknown_programs:
        return True
    return _MOVES_HEAD.search((call.arguments.command or "")[:4096]) is not None
