import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from muse_exporter.outputs.delivery.reply import Verdict
from tests.support.channels import channel, notice


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_chat_service_gets_no_mention_and_no_link(service):
    assert channel(f"mmost://127.0.0.1:{service.server_port}/s3cret").send(notice()).verdict is Verdict.ACCEPTED
    (post,) = service.posts
    assert "waiting for a person" in post["text"]
    assert "Shall I drop" in post["text"]
    for live in ("<!channel>", "@everyone", "](plan.md)", "<b>"):
        assert live not in post["text"]


def test_a_refusal_is_a_failure_that_does_not_show_the_url(service, caplog):
    service.status = 403
    reply = channel(f"json://127.0.0.1:{service.server_port}/s3cret").send(notice())
    assert reply.verdict is Verdict.UNAVAILABLE
    assert "s3cret" not in f"{reply}{caplog.text}"


@pytest.mark.parametrize("url", ["slak://s3cret", "slack://s3cret", "tgram://s3cret"])
def test_a_malformed_url_is_refused_and_not_quoted(url, caplog):
    with pytest.raises(ValueError, match="Apprise") as refusal:
        channel(url)
    assert "s3cret" not in f"{refusal.value}{caplog.text}"


def test_apprise_is_not_imported_until_it_is_used():
    code = "import sys, muse_exporter.outputs.notify.routes; sys.exit('apprise' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
