"""The HTTP server itself, also with few files to spare, as on macOS."""

import socket
import time
from contextlib import ExitStack
from email.utils import parsedate_to_datetime

import httpx
import pytest

from tests.support.exporter import Exporter

HALF_A_REQUEST = b"GET /metrics HTTP/1.1\r\nHost: loc"


@pytest.mark.parametrize("sent", [b"", HALF_A_REQUEST], ids=["nothing", "half a request"])
def test_idle_connections_do_not_starve_a_scrape(tmp_path, sent):
    (tmp_path / "muse" / "sessions").mkdir(parents=True)
    exporter = Exporter(tmp_path / "muse", tmp_path / "state")
    exporter.command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *exporter.command]
    with ExitStack() as cleanup:
        cleanup.callback(exporter.start().stop)
        said = exporter.output.read_text()
        for _ in range(260):
            cleanup.enter_context(socket.create_connection(("127.0.0.1", exporter.port))).sendall(sent)

        assert httpx.get(f"{exporter.url}/metrics", trust_env=False, timeout=30).status_code == 200
        assert exporter.output.read_text() == said


def test_an_answer_carries_the_date(serve):
    assert parsedate_to_datetime(serve().get("/healthz").headers["date"]).timestamp() == pytest.approx(
        time.time(), abs=60
    )
