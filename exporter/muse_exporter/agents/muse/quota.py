"""Recognises a run that failed because the subscription's quota is spent."""

import re
from datetime import UTC, datetime

from muse_exporter.model.events import SpentQuota

_SPENT = re.compile(r"quota exhausted", re.IGNORECASE)
_RESETS_AT = re.compile(r"resets at (\d{4}-\d\d-\d\d[T ][\d:]+(?:\.\d+)?(?:Z|[+-][\d:]+)?)", re.IGNORECASE)


def spent_quota(reason: str | None) -> SpentQuota | None:
    """The spent quota that a run's reason for failing names. An ordinary rate limit is none."""
    if reason is None or not _SPENT.search(reason):
        return None
    stated = _RESETS_AT.search(reason)
    try:
        instant = datetime.fromisoformat(stated[1] if stated else "")
    except ValueError:
        return SpentQuota(resets_at=None)
    return SpentQuota(instant.replace(tzinfo=instant.tzinfo or UTC).timestamp())
