"""Adapts the routes and inhibitions of alerts/alertmanager.yml to an Alertmanager that also serves others."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from muse_exporter.bundle import bundle_root
from muse_exporter.errors import ExporterError

Node = dict[str, Any]

_OURS = ['alertname=~"Muse[A-Z].+"']
_ANY_WATCHDOG = ['alertname="Watchdog"']
_OUR_WATCHDOG = [*_ANY_WATCHDOG, 'source="muse-exporter"']
_REVIEWERS = ("reviewer", "second-reviewer")


def drop_in(lanes: Sequence[str], owners: Sequence[str]) -> Node:
    """What to merge into a configuration. Each lane has its reviewers, and each of `owners` gets all its run alerts."""
    path = bundle_root() / "alerts" / "alertmanager.yml"
    try:
        shipped = yaml.safe_load(path.read_bytes())
        routes = _routes(shipped["route"], lanes, owners)
        inhibitions = [_sparing_other_watchdogs(rule) for rule in shipped["inhibit_rules"]]
    except (OSError, yaml.YAMLError, LookupError, TypeError, StopIteration) as error:
        raise ExporterError(f"{path} is missing, or its routes are not the shipped ones; restore it") from error
    receivers = dict.fromkeys(route["receiver"] for route in _every(routes))
    return {
        "route": {"routes": routes},
        "receivers": [{"name": name} for name in receivers],
        "inhibit_rules": inhibitions,
    }


def _routes(root: Node, lanes: Sequence[str], owners: Sequence[str]) -> list[Node]:
    """Our two routes, with the timing that they would otherwise inherit from another team's root."""
    timing = {key: root[key] for key in ("group_wait", "group_interval", "repeat_interval")}
    ours = next(route for route in root["routes"] if route.get("matchers") == _OURS)
    watchdog = next(route for route in root["routes"] if route.get("matchers") == _ANY_WATCHDOG)
    children = ours.pop("routes")
    for route in (each for each in children if each["receiver"] in _REVIEWERS):
        route.pop("routes", None)
        if lanes:
            route["routes"] = [_for_lane(lane, route["receiver"]) for lane in lanes]
    # An owner's route ends the search, so it follows that of the second reviewer, which does not.
    place = next(place for place, route in enumerate(children, start=1) if route.get("continue"))
    children[place:place] = [_for_lane(lane, "reviewer", 'session_id!=""') for lane in owners]
    routes = [
        ours | timing | {"routes": children},
        watchdog | {"matchers": list(_OUR_WATCHDOG), "group_interval": timing["group_interval"]},
    ]
    for route in _every(routes):
        route["receiver"] = f"muse-{route['receiver']}"
    return routes


def _for_lane(lane: str, receiver: str, *matchers: str) -> Node:
    return {"matchers": [f"lane={json.dumps(lane, ensure_ascii=False)}", *matchers], "receiver": f"{lane}-{receiver}"}


def _sparing_other_watchdogs(rule: Node) -> Node:
    return rule | {"target_matchers": _OUR_WATCHDOG} if rule["target_matchers"] == _ANY_WATCHDOG else rule


def _every(routes: Sequence[Node]) -> Iterator[Node]:
    for route in routes:
        yield route
        yield from _every(route.get("routes", ()))
