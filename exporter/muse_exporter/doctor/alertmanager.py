"""A client for the parts of Alertmanager's API that show whether a notification can reach someone."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import urllib3
import yaml
from prometheus_client.parser import text_string_to_metric_families
from urllib3.exceptions import HTTPError

from muse_exporter.durations import format_instant
from muse_exporter.errors import ExporterError
from muse_exporter.outputs.delivery.environment import basic_authorization

_TIMEOUT = 5.0


class AlertmanagerError(ExporterError):
    """Alertmanager cannot be reached, or its answer makes no sense."""


class Routing(NamedTuple):
    """The receivers that an alert goes to, and whether a silence or an inhibit rule holds it back."""

    receivers: list[str]
    is_muted: bool


class RequestCounts(NamedTuple):
    """How many requests Alertmanager has made of each kind of channel."""

    made: Counter[str]
    failed: Counter[str]


class Alertmanager:
    """Talks to one Alertmanager. Credentials in `url` are sent, and left out of every message."""

    def __init__(self, url: str) -> None:
        parts = urllib3.util.parse_url(url)
        self.url = parts._replace(auth=None).url
        authorization = basic_authorization(parts)
        self._headers = {"authorization": authorization} if authorization else {}

    def channels(self) -> dict[str, list[str]]:
        """By receiver that a route leads to, the kinds of channel that it has, such as `slack`."""
        try:
            config = yaml.safe_load(json.loads(self._request("GET", "/api/v2/status"))["config"]["original"])
            routed = _routed_receivers(config["route"])
            return {
                receiver["name"]: [key.removesuffix("_configs") for key in receiver if key.endswith("_configs")]
                for receiver in config["receivers"]
                if receiver["name"] in routed
            }
        except (ValueError, LookupError, TypeError, yaml.YAMLError) as error:
            raise AlertmanagerError(f"{self.url} does not answer like an Alertmanager") from error

    def post(self, labels: Mapping[str, str], annotations: Mapping[str, str], start: float, end: float) -> None:
        times = {"startsAt": format_instant(start), "endsAt": format_instant(end)}
        self._request("POST", "/api/v2/alerts", json=[{"labels": labels, "annotations": annotations, **times}])

    def routing(self, label: str, value: str) -> Routing | None:
        """Where the alert with this label goes, or None if there is no such alert."""
        alerts = json.loads(self._request("GET", "/api/v2/alerts", fields={"filter": f'{label}="{value}"'}))
        if not alerts:
            return None
        receivers = [receiver["name"] for receiver in alerts[0]["receivers"]]
        return Routing(receivers, alerts[0]["status"]["state"] == "suppressed")

    def requests(self) -> RequestCounts:
        requests = RequestCounts(Counter(), Counter())
        counters = {
            "alertmanager_notification_requests_total": requests.made,
            "alertmanager_notification_requests_failed_total": requests.failed,
        }
        for family in text_string_to_metric_families(self._request("GET", "/metrics")):
            for sample in family.samples:
                if sample.name in counters:
                    counters[sample.name][sample.labels["integration"]] += int(sample.value)
        return requests

    def _request(self, method: str, path: str, **options: Any) -> str:
        try:
            response = urllib3.request(
                method, self.url + path, headers=self._headers, timeout=_TIMEOUT, retries=False, **options
            )
        except HTTPError as error:
            raise AlertmanagerError(f"{self.url} does not answer") from error
        if response.status != 200:
            raise AlertmanagerError(f"{self.url}{path} answers HTTP {response.status}")
        return response.data.decode(errors="replace")


def _routed_receivers(route: Mapping[str, Any]) -> set[str | None]:
    return {route.get("receiver")}.union(*map(_routed_receivers, route.get("routes", ())))
