"""The real process, over HTTP."""

import asyncio
import signal
from dataclasses import replace

import httpx

from muse_exporter.cli.serve import announce
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings import Address, Settings
from muse_exporter.web.app import create_app
from tests.support.exporter import Exporter, cli_json, wait_for
from tests.support.receiver import Receiver
from tests.support.sessions import CHECK_IN, begin
from tests.support.writer import SessionWriter


def everything_in(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_a_run_from_start_to_end_in_a_store_that_appears_later(tmp_path):
    store = tmp_path / "muse"
    with Receiver() as receiver:
        flags = ("--otlp-endpoint", receiver.url, "--overdue-after", "1s", "--stale-after", "2s")
        exporter = Exporter(store, tmp_path / "state", *flags).start()
        try:
            log = SessionWriter(store)
            log.start_run()
            call = log.begin_command("make")
            wait_for(lambda: exporter.state_of(log.session_id) == "STALE_UNKNOWN" and receiver.named("stale_unknown"))
            call.exit(0)
            log.ask("Go on?")
            wait_for(lambda: exporter.state_of(log.session_id) == "BLOCKED")
            log.end_run()
            wait_for(lambda: exporter.state_of(log.session_id) == "COMPLETED" and receiver.named("invoke_agent"))
        finally:
            exit_code = exporter.stop(signal.SIGTERM)
    output = exporter.output.read_text()
    assert exit_code == 0
    assert all(
        text in output for text in (f"{store} does not exist yet", f"Listening on {exporter.url[7:]}", "Stopped")
    )


def test_the_api_says_what_status_says_and_the_store_is_untouched(store, serve):
    recent, old = begin(store, 90, name="clover-daphnis"), begin(store, 90 * 24 * 60)
    recent.ask("Go on?")
    recent.write_lock_file(host="elsewhere")
    before = everything_in(store)
    exporter = serve()
    listed = exporter.get("/api/sessions").json()
    assert listed == cli_json("status", "--logs", store, "--state-dir", exporter.state_dir)
    assert exporter.get("/api/sessions/clover-daphnis").json() == listed["sessions"][0]
    assert exporter.get(f"/api/sessions/{old.session_id[-12:]}").json()["state"] == "STALE_UNKNOWN"
    assert exporter.get(f"/api/sessions/{old.session_id}/recovery").json()["decision"] == "WAIT"
    assert exporter.get("/api/sessions/nobody").status_code == 404
    assert (
        "last_heartbeat_at"
        in exporter.get("/openapi.json").json()["components"]["schemas"]["SessionJson"]["properties"]
    )
    assert everything_in(store) == before


def test_nothing_is_served_before_the_first_pass():
    class Starting:
        ready, healthy = False, True

    async def status_of(path):
        transport = httpx.ASGITransport(create_app(Starting(), Settings(), None))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            return (await client.get(path)).status_code

    paths = ("/metrics", "/readyz", "/api/sessions", "/healthz")
    assert [asyncio.run(status_of(path)) for path in paths] == [503, 503, 503, 200]


def test_off_loopback_it_prints_a_link_with_the_token_and_warns_of_open_text(tmp_path, caplog):
    caplog.set_level("INFO")
    settings = Settings(listen=Address("10.0.0.21", 19477), content=Content.REDACTED, state_dir=tmp_path)
    announce(settings, None, "made up")
    assert "/?token=made%20up" in caplog.text
    assert "/metrics needs no token" in caplog.text
    caplog.clear()
    announce(replace(settings, token="chosen", content=Content.METADATA), None, "chosen")
    assert ("chosen" in caplog.text, "needs no token" in caplog.text) == (False, False)


def test_by_default_only_names_leave_and_no_secret_is_kept(store, serve):
    secret = "ghp_" + "Ab3d" * 9
    with Receiver() as receiver:
        exporter = serve("--otlp-endpoint", receiver.url)
        log = SessionWriter(store, workspace="/home/private-user/app")
        log.start_run("private prompt")
        log.call("write_file", path="private.py", content="private content")
        log.command(f"TOKEN={secret} ./bin/upload.sh --private", f"private output {secret}", exit_code=1)
        log.todos(in_progress="private todo")
        log.say(CHECK_IN.replace("table", "private table"))
        log.announce_command(f"git push https://dev:{secret}@private.example.com/app.git").request_approval()
        wait_for(lambda: exporter.state_of(log.session_id) == "BLOCKED" and len(receiver.spans) == 3)
        leaving = exporter.get("/metrics").content + b"".join(receiver.bodies)
        local = exporter.get("/api/sessions").content + exporter.get(f"/sessions/{log.session_id}").content
    exporter.stop()
    stored = b"".join(path.read_bytes() for path in exporter.state_dir.iterdir())
    assert b'summary="git push"' in leaving
    assert b"private" not in leaving
    assert b"private table" in local
    assert b"Ab3d" not in leaving + local + stored + exporter.output.read_bytes()
