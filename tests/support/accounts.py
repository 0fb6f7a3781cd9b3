"""Makes reports in this process."""

import time

from muse_exporter.durations import MINUTE
from muse_exporter.service.reporting import read_period
from muse_exporter.settings import Settings


def period(store, minutes=720, session=None, **settings):
    return read_period(Settings(logs=(store,), **settings), time.time() - minutes * MINUTE, session)


def account(store, minutes=720, **settings):
    """Of the only session, which must read cleanly."""
    found = period(store, minutes, **settings)
    assert found.problems == []
    (only,) = found.accounts
    return only
