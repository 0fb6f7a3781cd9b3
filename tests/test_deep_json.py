"""JSON from outside that is nested too deeply is bad input like any other."""

import time

import pytest
from urllib3.util import parse_url

from muse_exporter.outputs.delivery.connection import Connection
from muse_exporter.outputs.delivery.reply import read_reply
from muse_exporter.outputs.github.api import Api, ApiError
from muse_exporter.outputs.github.pulls import Pull
from muse_exporter.outputs.github.server import Server
from muse_exporter.outputs.notify.channels.ntfy_replies import NtfyReplies
from muse_exporter.progress.answers import find_answer

DEEP = b'{"x":' + b"[" * 30_000 + b"]" * 30_000 + b"}"


def test_such_a_file_is_no_answer(tmp_path):
    (tmp_path / "question.json").write_bytes(DEEP)
    assert find_answer([tmp_path], "question") is None


@pytest.mark.parametrize(("status", "words"), [(200, "not from GitHub's API"), (403, "HTTP 403")])
def test_such_a_reply_from_github_is_a_failed_request(monkeypatch, status, words):
    monkeypatch.setattr(Connection, "request", lambda *_: read_reply(status, {}, DEEP))
    api = Api(Server(["*"], {"GITHUB_API_URL": "http://127.0.0.1", "GITHUB_TOKEN": "sesame"}), time.time)
    with pytest.raises(ApiError, match=words):
        api.get("/repos/acme/app/pulls/1", Pull)


def test_such_a_line_from_ntfy_does_not_cost_the_next(monkeypatch):
    lines, heard = [DEEP, b'{"id": "1", "message": "code"}'], {}
    monkeypatch.setattr(Connection, "follow", lambda _self, _url, on_line, _quiet: list(map(on_line, lines)))
    NtfyReplies(parse_url("http://127.0.0.1/"), "topic", "replies", None).listen(None, heard.__setitem__)
    assert heard == {"1": "code"}
