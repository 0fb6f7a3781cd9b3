"""Alertmanager's API, for those who have one and no Prometheus that scrapes this machine."""

import time
from dataclasses import replace

from muse_exporter.durations import DAY, MINUTE, format_instant
from muse_exporter.model.alerts import FINISHED, FINISHED_LASTS, GRAVEST_FIRST, OF_A_WAIT
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel, Outlook, without_markup
from muse_exporter.outputs.notify.channels.endpoint import Endpoint, parse_http_url
from muse_exporter.settings import Settings
from muse_exporter.settings.channels import ChannelUrl

_RENEW_EVERY = MINUTE  # Alertmanager forgets its alerts when it restarts
_LIFETIME = DAY  # so that the exporter's death does not pass for the end of an incident
_LASTING = set(GRAVEST_FIRST) - {FINISHED}
"""The alerts that are renewed and resolved. A finished run and a test notification run out by themselves."""


class AlertmanagerApi(Channel):
    """Posts each notice as the alert that the rules would raise, so the shipped routes and templates apply."""

    can_withdraw = True
    digest_from = None

    def __init__(self, url: ChannelUrl, settings: Settings) -> None:
        address = parse_http_url("http" + url.secret[len("alertmanager") :])
        self._api = f"{(address.path or '').rstrip('/')}/api/v2"
        self._endpoint = Endpoint(address)
        self._base_url = settings.base_url
        self._renewed_at: float | None = 0.0
        """None while nothing is known to fire."""

    def send(self, notice: Notice) -> Reply:
        alerts = [self._alert(notice)]
        if notice.replaces:
            alerts.append(self._alert(replace(notice, kind=notice.replaces), outcome="superseded"))
        # Two incidents of one kind in a session are one alert, which the end of either would end: so renew at once.
        is_only_news = notice.event is NoticeEvent.FIRING and not notice.replaces
        self._renewed_at = (self._renewed_at or time.time()) if is_only_news else 0.0
        return self._post(alerts)

    def check(self) -> Reply:
        return self._endpoint.request("GET", path=f"{self._api}/status")

    def duty_due_at(self, outlook: Outlook) -> float | None:
        return None if self._renewed_at is None else self._renewed_at + _RENEW_EVERY

    def do_duty(self, outlook: Outlook) -> Reply:
        alerts = [self._alert(notice) for notice in outlook.firing() if notice.kind in _LASTING]
        reply = self._post(alerts) if alerts else Reply(Verdict.ACCEPTED)
        if reply.verdict is Verdict.ACCEPTED:
            self._renewed_at = outlook.now if alerts else None
        return reply

    def _post(self, alerts: list[dict[str, object]]) -> Reply:
        return self._endpoint.request("POST", alerts, f"{self._api}/alerts")

    def _alert(self, notice: Notice, outcome: str | None = None) -> dict[str, object]:
        kind, place, now = notice.kind, notice.place, time.time()
        assert place, "it is given no digests"
        outcome = outcome or _outcome(notice)
        lifetime = 0 if outcome else _LIFETIME if kind in _LASTING else FINISHED_LASTS
        labels = {
            "alertname": kind.name,
            "severity": kind.severity,
            "job": "muse-exporter",
            "instance": place.host,
            "session_id": place.session_id,
            "lane": place.lane,
            "state": kind.state,
        }
        name = notice.title.rpartition(": ")[0]
        advice = notice.advice or kind.advice
        annotations = {
            "subject": name and without_markup(f"{name} on {place.host}"),
            "summary": kind.summary,
            "description": without_markup(notice.text.replace(advice, "").removeprefix(kind.summary).strip()),
            "advice": advice,
            "session_url": notice.url,
            "runbook_url": notice.url and f"{self._base_url}/runbooks/{kind.name}.md",
            "outcome": outcome,
        }
        return {
            "labels": {key: value for key, value in labels.items() if value},
            "annotations": {key: value for key, value in annotations.items() if value},
            "startsAt": format_instant(min(notice.since, now)),
            "endsAt": format_instant(now + lifetime),
        }


def _outcome(notice: Notice) -> str | None:
    """Why the alert ends, if it does. Alertmanager itself knows only "resolved"."""
    if notice.event is NoticeEvent.ACKNOWLEDGED:
        return "acknowledged, still waiting" if notice.kind in OF_A_WAIT else "acknowledged, not over"
    return "cleared" if notice.event is NoticeEvent.RESOLVED else None
