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
_RUN_URL = f"/d/{Uid.RUN}?var-session={_cell('session_id')}&{_SOURCES}&${{__url_time_range}}"

RUN_BOARD = RowLink("This session's board", _RUN_URL, ("session_id",))
# Not a link to Explore, which viewers may not open.
TRACE = RowLink("The latest run's trace", f"{_RUN_URL}&viewPanel={TRACE_PANEL_ID}", ("session_id",))
SESSION_PAGE = RowLink(
    "The exporter's page, with the open call",
    f"${{__data.fields.external_url}}/sessions/{_cell('session_id')}",
    ("external_url", "session_id"),
    new_tab=True,
)


def board_url(uid: Uid) -> str:
    # The session is left behind, or the fleet would quietly shrink to the one just looked at.
    return f"/d/{uid}?{_SOURCES}&${{host:queryparam}}"
