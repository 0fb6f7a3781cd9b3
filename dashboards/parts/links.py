"""The boards' addresses, and links from a table's row."""

from enum import StrEnum
from typing import NamedTuple

TRACE_PANEL_ID = 100


class Uid(StrEnum):
    FLEET = "muse-fleet"
    RUN = "muse-run"
    APPROVALS = "muse-approvals"
    TOOLS = "muse-tools"
    HEALTH = "muse-exporter-health"


class RowLink(NamedTuple):
    title: str
    url: str
    labels: tuple[str, ...]
    """What the address reads from its row. The table keeps these as hidden columns."""
    new_tab: bool = False


def _cell(label: str) -> str:
    return f"${{__data.fields.{label}:percentencode}}"


_SOURCES = "${datasource:queryparam}&${tempo:queryparam}"


def _run_url(session: str) -> str:
    return f"/d/{Uid.RUN}?var-session={session}&{_SOURCES}&${{__url_time_range}}"


def trace_url(session: str, trace_field: str) -> str:
    """The Run board's trace panel, on the trace in a row's field. Viewers may not open Explore."""
    return f"{_run_url(session)}&viewPanel={TRACE_PANEL_ID}&var-trace={_cell(trace_field)}"


RUN_BOARD = RowLink("This session's board", _run_url(_cell("session_id")), ("session_id",))
TRACE = RowLink("This run's trace", trace_url(_cell("session_id"), "trace_id"), ("session_id", "trace_id"))
SESSION_PAGE = RowLink(
    "The exporter's page, with the open call",
    f"${{__data.fields.external_url}}/sessions/{_cell('session_id')}",
    ("external_url", "session_id"),
    new_tab=True,
)


def board_url(uid: Uid) -> str:
    # The session is left behind, or the fleet would quietly shrink to the one just looked at.
    return f"/d/{uid}?{_SOURCES}&${{host:queryparam}}"
