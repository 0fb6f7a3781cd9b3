"""Makes recovery's advice safe to show. A text field that no table here names is redacted as free text."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from muse_exporter.model.advice import Advice, Check, Interruption, NextStep
from muse_exporter.views import safe
from muse_exporter.views.quoting import safe_path

_FILE_LISTS = ("matches", "missing", "unexplained", "pre_existing", "not_applied", "unreadable", "outside")
_BY_FIELD: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("session_id", "first_session_id", "subagent_id", "call_id", "first_call_id"), safe.identifier),
    **dict.fromkeys(("session_name", "name", "tool", "role", "cause", "tmux_pane"), safe.name),
    **dict.fromkeys(("base_sha", "head_sha"), safe.name),
    **dict.fromkeys(("problem", "commits", "repeated_commits"), safe.line),
    **dict.fromkeys(("path", "temp_files", "conflicts", *_FILE_LISTS), safe_path),
    "summary": safe.whole,
    "text": safe.lines,
}
_UNALTERED = {
    (Advice, "reasons"),
    (Advice, "resume_prompt"),
    (Check, "detail"),
    (Interruption, "summary"),
    (NextStep, "text"),
    (NextStep, "commands"),
}
"""Our own sentences, whose quotations are already redacted, and commands, which must work as they are."""


def safe_advice(advice: Advice) -> Advice:
    """Redacts and cuts each field that may hold raw text from a log or a workspace."""
    shown: Advice = _safe(advice, "")
    return shown


def _safe(value: object, field: str) -> Any:
    match value:
        case Struct():
            raw = {name: each for name, each in asdict(value).items() if (type(value), name) not in _UNALTERED}
            return replace(value, **{name: _safe(each, name) for name, each in raw.items()})
        case tuple():
            return tuple(_safe(each, field) for each in value)
        case None | Enum() | int() | float():
            return value
        case str():
            return _BY_FIELD.get(field, safe.message)(value)
    raise TypeError(f"the advice's field {field!r} holds a {type(value).__name__}, which cannot be redacted")
