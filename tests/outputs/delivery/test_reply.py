import pytest

from muse_exporter.outputs.delivery.reply import Verdict, read_reply


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        ("7.25", 7),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("soon", None),
        ("-3", None),
        ("", None),
    ],
)
def test_retry_after(monkeypatch, header, seconds):
    monkeypatch.setattr("time.time", lambda: 100)
    assert read_reply(429, {"Retry-After": header}, b"").retry_after == seconds


@pytest.mark.parametrize(
    ("status", "headers", "verdict"),
    [
        (204, {}, Verdict.ACCEPTED),
        (307, {}, Verdict.MISCONFIGURED),
        (401, {}, Verdict.MISCONFIGURED),
        (413, {}, Verdict.TOO_LARGE),
        (422, {}, Verdict.REJECTED),
        (500, {}, Verdict.SERVER_ERROR),
        (503, {}, Verdict.UNAVAILABLE),
        (503, {"Retry-After": "5"}, Verdict.THROTTLED),
    ],
)
def test_the_verdict_of_a_status(status, headers, verdict):
    assert read_reply(status, headers, b"").verdict is verdict
