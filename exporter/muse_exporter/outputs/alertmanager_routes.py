"""Routes and inhibitions for an Alertmanager that also serves others. They match this project's alerts alone."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

Node = dict[str, Any]

_OURS = 'alertname=~"Muse[A-Z].+"'
_WARNING = 'severity="warning"'
_CRITICAL = 'severity="critical"'
_OUR_WATCHDOG = ['alertname="Watchdog"', 'source="muse-exporter"']


def drop_in(lanes: Sequence[str], owners: Sequence[str]) -> Node:
    """What to merge into a configuration. Each lane has its reviewers, and each of `owners` gets all its run alerts."""
    watchdog = _route(_OUR_WATCHDOG, "dead-mans-switch", group_by=["alertname"])
    routes = [_subtree(lanes, owners), watchdog | {"group_interval": "1m", "repeat_interval": "1m"}]
    return {
        "route": {"routes": routes},
        "receivers": [{"name": name} for name in dict.fromkeys(_receivers(routes))],
        "inhibit_rules": _inhibitions(),
    }


def _subtree(lanes: Sequence[str], owners: Sequence[str]) -> Node:
    """The routes of alerts/alertmanager.yml, which says why each is there."""

    def by_lane(alerts: str, receiver: str) -> Node:
        children = [_route([_is_lane(lane)], f"{lane}-{receiver}") for lane in lanes]
        return _route([alerts], receiver) | ({"routes": children} if children else {})

    routes = [
        _route(['alertname="MuseRunFinished"'], "finished", repeat_interval="4d"),
        _route(['severity="info"'], "notices"),
        _route(['demo="true"'], "default"),
        by_lane('alertname="MuseRunBlockedOverdue"', "second-reviewer") | {"continue": True},
        *(_route([_is_lane(lane), 'session_id!=""'], f"{lane}-reviewer") for lane in owners),
        _route(['alertname="MuseTestPage"', _CRITICAL], "on-call"),
        by_lane('alertname=~"MuseRunBlocked|MuseRunBlockedOverdue|MuseTestPage"', "reviewer"),
        _route(['alertname="MuseWorkspaceShared"'], "default", group_by=["alertname", "instance"]),
        _route(
            ['alertname=~"MuseRunProviderThrottled|MuseExporterDown|MuseSpansBacklog|MuseLogFormatDrift"'],
            "default",
            group_by=["alertname"],
            routes=[_route([_CRITICAL], "on-call")],
        ),
        _route([_CRITICAL], "on-call"),
    ]
    waits = {"group_wait": "15s", "group_interval": "1m", "repeat_interval": "4h"}
    return _route([_OURS], "default", group_by=["instance", "session_id"], **waits, routes=routes)


def _inhibitions() -> list[Node]:
    """Those of alerts/alertmanager.yml, which says why each is there."""
    stale, session = 'alertname="MuseRunStaleUnknown"', ["instance", "session_id"]
    rules = [
        ([stale, _CRITICAL], [stale, _WARNING], session),
        (['alertname="MuseRunBlockedOverdue"'], ['alertname="MuseRunBlocked"'], session),
        (
            ['alertname=~"MuseRun(StaleUnknown|Blocked|BlockedOverdue|Failed|Interrupted)"'],
            ['alertname=~"MuseRun(HeartbeatOverdue|NoMaterialChange|PastDeadline|ProviderThrottled)"'],
            session,
        ),
        (['alertname="MuseRunStalled"'], ['alertname=~"MuseRun(HeartbeatOverdue|NoMaterialChange)"'], session),
        ([stale, _CRITICAL], ['alertname=~"MuseRunBlocked|MuseRunBlockedOverdue"'], session),
        (
            ['alertname=~"MuseRunStaleUnknown|MuseRunFailed"', _CRITICAL],
            ['alertname="MuseRunUnconfirmedEffect"'],
            session,
        ),
        (
            ['alertname=~"MuseExporterDown|MuseExporterStuck"'],
            [_OURS, 'alertname!="MuseExporterDown"', 'session_id=""', _WARNING],
            ["instance"],
        ),
        (['alertname="MuseNotificationsFailing"'], _OUR_WATCHDOG, []),
    ]
    return [
        {"source_matchers": source, "target_matchers": list(target), "equal": list(equal)}
        for source, target, equal in rules
    ]


def _route(matchers: list[str], receiver: str, **options: object) -> Node:
    return {"matchers": list(matchers), "receiver": f"muse-{receiver}", **options}


def _is_lane(name: str) -> str:
    return f"lane={json.dumps(name, ensure_ascii=False)}"


def _receivers(routes: Sequence[Node]) -> Iterator[str]:
    for route in routes:
        yield route["receiver"]
        yield from _receivers(route.get("routes", ()))
