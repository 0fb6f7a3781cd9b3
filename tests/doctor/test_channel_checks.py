import json

import pytest

from tests.support.channels import ntfy_server
from tests.support.exporter import cli, unused_port


@pytest.fixture
def ntfy(tmp_path):
    with ntfy_server(tmp_path) as server:
        yield server


def doctor(store, *flags):
    result = cli("doctor", "--json", "--logs", store, *flags)
    checks = json.loads(result.stdout)["checks"]
    return result.returncode, [each["detail"] for each in checks if each["check"] in ("notify", "test page")]


def test_each_channel_is_checked_and_nobody_is_told(store, ntfy):
    dead = f"ntfy://127.0.0.1:{unused_port()}/s3cret"
    code, details = doctor(store, "--notify", dead, "--notify", ntfy.url)
    assert (code, details) == (1, ["ntfy: cannot connect (Connection refused)", "ntfy-2 answers"])
    assert ntfy.events() == []


def test_the_test_page_goes_to_the_reviewer_of_the_lane_that_is_named(store, ntfy, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(f'[lanes.release]\nworkspaces = ["/release"]\nnotify = ["{ntfy.url}"]\n')
    flags = ("--config", config, "--notify", f"{ntfy.url}-other", "--send-test-page")

    assert (doctor(store, *flags)[0], ntfy.events()) == (0, [])
    code, details = doctor(store, *flags, "--lane", "release")

    (page,) = ntfy.events()
    assert (code, details) == (0, ["ntfy answers", f"ntfy-2 took the test: look for {page['sequence_id']} there"])


def test_a_test_page_with_nowhere_to_go_fails(store):
    code, details = doctor(store, "--notify", "none", "--send-test-page")
    assert (code, details[-1]) == (1, "there is nobody to send it to")


def test_a_malformed_url_exits_2_as_it_does_for_serve():
    result = cli("doctor", "--notify", "ntfys://s3cret")
    assert result.returncode == 2
    assert "--notify" in result.stderr
    assert "s3cret" not in result.stdout + result.stderr
