"""Notifications from the real process, to a webhook."""

import threading

import pytest

from muse_exporter.outputs.notify.routes import open_routes
from muse_exporter.service.sidecar import running_sidecar
from muse_exporter.settings.loading import load_settings
from tests.outputs.notify.crashes import tell_through_kills
from tests.support.exporter import cli, wait_for
from tests.support.webhook import webhook
from tests.support.writer import SessionWriter


def asking(store, question="Which database?"):
    log = SessionWriter(store)
    log.start_run()
    log.ask(question)
    return log


def test_a_broken_channel_delays_no_other_and_is_shown_without_its_url(store, serve):
    released = threading.Event()
    with webhook(lambda: released.wait() and 200) as slow, webhook(lambda: 301) as moved, webhook() as good:
        own_level = good.url.replace("//", "//ann:pw@") + "#content=redacted"
        exporter = serve("--notify", slow.url, "--notify", moved.url, "--notify", own_level, "--notify-after", "1s")
        log = asking(store, "May I tell <!channel> and @all, as [this](x) says?")
        (notice,) = wait_for(lambda: good.notices)
        wait_for(lambda: exporter.value("muse_exporter_channel_failing_seconds", channel="http-2"))
        page, metrics = exporter.get("/").text, exporter.get("/metrics").text
        released.set()
    assert list(notice) == ["id", "event", "alert", "severity", "title", "text", "url", "session_id"]
    assert (notice["session_id"], good.authorization) == (log.session_id, "Basic YW5uOnB3")
    assert "May I tell" in notice["text"]
    assert not any(each in notice["text"] for each in ("<!", "@all", "]("))
    assert "did not reach the channel http-2" in page
    assert 'muse_exporter_notifications_pending{channel="http-2"} 1' in metrics
    stored = b"".join(path.read_bytes() for path in exporter.state_dir.glob("state.db*"))
    assert "hush" not in page + metrics + exporter.output.read_text()
    assert b"hush" not in stored


@pytest.mark.parametrize("url", ["http://:hush", "https://ann:hu/sh@host/hush", "hush"])
def test_a_malformed_url_exits_2_without_its_secret(store, url):
    result = cli("serve", "--logs", store, "--listen", "127.0.0.1:0", "--notify", url)
    assert result.returncode == 2
    assert "--notify" in result.stderr
    assert "hush" not in result.stderr


def test_a_unit_takes_no_channel_that_is_a_secret():
    result = cli("unit", "systemd", "--", "--notify", "https://host/hush")
    assert (result.returncode, result.stdout, "hush" in result.stderr) == (2, "", False)
    assert cli("unit", "systemd", "--", "--notify", "desktop://").returncode == 0


def test_flush_sends_without_delay_and_names_what_was_not_delivered(store, tmp_path):
    with webhook() as good, webhook(lambda: 503) as down:
        flags = {"logs": str(store), "state_dir": str(tmp_path / "state"), "notify": [good.url, down.url]}
        settings = load_settings(flags, {})
        with running_sidecar(settings, None, open_routes(settings)) as sidecar:
            asking(store)
            wait_for(sidecar.reports)
            assert wait_for(lambda: "503" in (left := sidecar.notifier.flush()).get("http-2", "") and left)
            assert wait_for(lambda: "http" not in sidecar.notifier.flush())
    assert [notice["alert"] for notice in good.notices] == ["MuseRunBlocked"]


def test_no_incident_goes_untold_through_kills(tmp_path):
    assert tell_through_kills(tmp_path, kills=2, seed=1)["incidents"] > 0
