"""The boards' addresses, and links from a table's row."""

import json
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import quote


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


def _explore_trace() -> str:
    tempo, trace_id = "${tempo:percentencode}", _cell("trace_id")
    query = {"refId": "A", "datasource": {"type": "tempo", "uid": tempo}, "queryType": "traceql", "query": trace_id}
    pane = {"datasource": tempo, "queries": [query], "range": {"from": "${__from}", "to": "${__to}"}}
    panes = quote(json.dumps({"trace": pane}, separators=(",", ":")), safe="")
    for variable in (tempo, trace_id, "${__from}", "${__to}"):
        panes = panes.replace(quote(variable, safe=""), variable)
    return f"/explore?schemaVersion=1&panes={panes}"


_SOURCES = "${datasource:queryparam}&${tempo:queryparam}"

RUN_BOARD = RowLink(
    "This session's board",
    f"/d/{Uid.RUN}?var-session={_cell('session_id')}&{_SOURCES}&${{__url_time_range}}",
    ("session_id",),
)
TRACE = RowLink("The latest run's trace", _explore_trace(), ("trace_id",))
SESSION_PAGE = RowLink(
    "The exporter's page, with the open call",
    f"${{__data.fields.external_url}}/sessions/{_cell('session_id')}",
    ("external_url", "session_id"),
    new_tab=True,
)


def board_url(uid: Uid) -> str:
    # The session is left behind, or the fleet would quietly shrink to the one just looked at.
    return f"/d/{uid}?{_SOURCES}&${{host:queryparam}}"
