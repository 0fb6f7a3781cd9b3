"""The JSON of `report --json` and `/api/report`. Keys are only ever added."""

from typing import Any

import msgspec

from muse_exporter.durations import format_instant
from muse_exporter.model.account import Account, Part, Period, Spending, Total
from muse_exporter.views.cost import unpriced_models
from muse_exporter.views.period.shown import for_this_machine
from muse_exporter.views.session_json import session_json

Json = dict[str, Any]

_OF_A_DECISION = ("choice", "way", "by", "note", "subject", "result_id")


def period_json(raw: Period) -> Json:
    """A session has the keys of `status --json`, but that its tokens, cost and decisions are those of the range."""
    period = for_this_machine(raw)
    groups = {
        f"by_{kind}": {name: _total(total) for name, total in totals.items()} for kind, totals in period.groups.items()
    }
    return {
        "since": None if period.since is None else format_instant(period.since),
        "until": format_instant(period.until),
        "needs_person": [msgspec.to_builtins(session_json(report)) for report in raw.needs_person],
        "sessions": [
            msgspec.to_builtins(session_json(original.report)) | _account(shown)
            for original, shown in zip(raw.accounts, period.accounts, strict=True)
        ],
        "totals": _total(period.total) | groups,
        "approvals": [each._asdict() | {"seconds": round(each.seconds, 3)} for each in period.approvals],
        "problems": [problem._asdict() for problem in period.problems],
    }


def _account(account: Account) -> Json:
    def instant(at: float | None) -> str | None:
        return format_instant(at) if at is not None and account.span else None

    def dated(entry: Any, **more: object) -> Json:
        return {**entry._asdict(), "at": instant(entry.at), **more}

    since, until = account.span or (None, None)
    return {
        "repository": account.report.repo,
        "since": instant(since),
        "until": instant(until),
        "wall_seconds": account.span and round(account.span[1] - account.span[0], 3),
        "seconds": _seconds(account.seconds),
        "runs": list(map(dated, account.endings)),
        "files_changed": list(account.files_changed),
        "editing_commands": account.editing_commands,
        "commits": list(map(dated, account.commits)),
        "effects": list(map(dated, account.effects)),
        "test_results": [
            dated(each, counts=each.counts and each.counts.stated | {"failing": list(each.counts.failing)})
            for each in account.test_results
        ],
        "stalls": [
            {"kind": stall.kind, "since": instant(stall.since), "until": instant(end), "summary": stall.summary}
            for stall, end in account.stalls
        ],
        "slowest_commands": [each._asdict() | {"seconds": round(each.seconds, 3)} for each in account.slowest],
        "decisions": [
            {"at": instant(each.at)} | {key: getattr(each, key) for key in _OF_A_DECISION} for each in account.decisions
        ],
        "judged": dict(account.judged),
        **_spending(account.spending),
    }


def _total(total: Total) -> Json:
    return {"sessions": total.sessions, "seconds": _seconds(total.seconds), **_spending(total.spending)}


def _seconds(seconds: dict[Part, float]) -> dict[str, float] | None:
    return {part.value: round(each, 3) for part, each in seconds.items()} or None


def _spending(spending: Spending) -> Json:
    tokens = {kind: getattr(spending.tokens, kind) for kind in ("input", "output", "cache_read", "reasoning")}
    return {"tokens": tokens, "cost_usd": spending.cost.usd, "unpriced_models": unpriced_models(spending.cost)}
