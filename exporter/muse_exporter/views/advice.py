"""Makes recovery's advice safe to show.

Commands for a person to run stay as they are, and so do sentences, whose quotations were redacted before being cut.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from muse_exporter.model.advice import Advice
from muse_exporter.views import safe
from muse_exporter.views.quoting import safe_path

_FILE_LISTS = ("matches", "missing", "unexplained", "pre_existing", "not_applied", "unreadable", "outside")
_BY_FIELD: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("session_id", "first_session_id", "subagent_id", "call_id", "first_call_id"), safe.identifier),
    **dict.fromkeys(("session_name", "name", "tool", "role", "cause", "tmux_pane", "base_sha"), safe.name),
    **dict.fromkeys(("summary", "problem", "commits", "repeated_commits"), safe.line),
    **dict.fromkeys(("path", "temp_files", "conflicts", *_FILE_LISTS), safe_path),
}
"""The fields that hold raw text, at any depth."""


def safe_advice(advice: Advice) -> Advice:
    """Redacts and cuts each field that holds raw text from a log or a workspace."""
    shown: Advice = _safe(advice, "")
    note = shown.checkpoint
    return replace(
        shown,
        checklist=advice.checklist,
        interruption=replace(shown.interruption, summary=advice.interruption.summary),
        checkpoint=note and replace(note, text=safe.lines(note.text)),
    )


def _safe(value: object, field: str) -> Any:
    match value:
        case Struct():
            return replace(value, **{name: _safe(each, name) for name, each in asdict(value).items()})
        case tuple():
            return tuple(_safe(each, field) for each in value)
        case str() if field in _BY_FIELD:
            return _BY_FIELD[field](value)
    return value
