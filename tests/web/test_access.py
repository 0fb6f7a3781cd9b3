import stat
from dataclasses import replace

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from muse_exporter.errors import ExporterError
from muse_exporter.settings import Address, Settings
from muse_exporter.web import access
from muse_exporter.web.access_token import token_for
from muse_exporter.web.rendering import Renderer

EVERYWHERE = Address("0.0.0.0", 19477)
TOKEN = "a; token é"
HTML = {"accept": "text/html"}


def client(token=None, url="http://127.0.0.1:19477", **settings):
    app = FastAPI()
    app.add_api_route("/{path:path}", lambda: "private")
    app.add_middleware(access.Guard, settings=Settings(**settings), token=token, renderer=Renderer(Settings()))
    return TestClient(app, base_url=url)


@pytest.mark.parametrize("host", ["localhost:19477", "LOCALHOST", "127.0.0.1:8000", "127.0.0.2", "[::1]:19477"])
def test_loopback_names_are_let_in(host):
    assert client().get("/", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("host", ["site.example", "localhost.site.example", "127.0.0.1.site.example", "", "[", "a:b"])
@pytest.mark.parametrize("path", ["/", "/api/sessions", "/openapi.json", "/metrics/x"])
def test_other_names_are_refused_on_loopback(host, path):
    answer = client().get(path, headers={"host": host})

    assert answer.status_code == 403
    assert "--external-url" in answer.text


def test_the_external_name_is_let_in():
    proxied = client(url="https://muse.example", external_url="https://muse.example/exporter")

    assert proxied.get("/").status_code == 200


@pytest.mark.parametrize("path", ["/metrics", "/healthz", "/readyz"])
@pytest.mark.parametrize("settings", [{}, {"listen": EVERYWHERE, "token": TOKEN}])
def test_metrics_and_health_are_open_under_any_name(path, settings):
    assert client(url="http://exporter:19477", **settings).get(path).status_code == 200


@pytest.mark.parametrize(
    "attempt",
    [
        {},
        {"params": {"token": ""}},
        {"params": {"token": "wrông"}},
        {"headers": {"authorization": "Bearer wrong"}},
        {"headers": {"authorization": "Bearer"}},
        {"headers": {"cookie": "muse_exporter_19477=wrong"}},
    ],
)
def test_off_loopback_nothing_is_shown_without_the_token(attempt):
    answer = client(TOKEN, listen=EVERYWHERE).get("/api/sessions", **attempt)

    assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
    assert "set-cookie" not in answer.headers


def test_a_browser_without_the_token_gets_a_form_that_names_no_host():
    answer = client(TOKEN, listen=EVERYWHERE, host="build-2").get("/sessions/x?token=old", headers=HTML)

    assert answer.status_code == 401
    assert 'name="token"' in answer.text
    assert "not this exporter" in answer.text
    assert "build-2" not in answer.text


def test_a_bearer_token_is_let_in_under_any_name():
    remote = client("secret", "http://build-2:19477", listen=EVERYWHERE)

    assert remote.get("/api/sessions", headers={"authorization": "bearer secret"}).status_code == 200


def test_the_link_signs_a_browser_in():
    browser = client(TOKEN, listen=EVERYWHERE)

    cookie = browser.get("/", params={"token": TOKEN}).headers["set-cookie"]

    assert browser.get("/api/sessions").status_code == 200
    assert cookie.endswith("; HttpOnly; SameSite=Lax")
    assert "a; token" not in cookie


def test_behind_https_the_cookie_is_secure():
    browser = client(TOKEN, "https://muse.example", listen=EVERYWHERE, external_url="https://muse.example")

    assert browser.get("/", params={"token": TOKEN}).headers["set-cookie"].endswith("; Secure")


@pytest.mark.parametrize("token", [None, TOKEN])
def test_answers_and_refusals_forbid_inline_code(token):
    policy = client(token).get("/").headers["content-security-policy"]

    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_loopback_needs_no_token_unless_one_is_given(tmp_path):
    settings = Settings(state_dir=tmp_path)

    assert token_for(settings) is None
    assert token_for(replace(settings, token="given")) == "given"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("left_empty", [False, True])
def test_a_made_up_token_is_kept_for_its_owner_only(tmp_path, left_empty):
    settings = Settings(state_dir=tmp_path, listen=EVERYWHERE)
    if left_empty:
        (tmp_path / "token").touch(0o644)

    token = token_for(settings)

    assert len(token) >= 32
    assert token_for(settings) == token
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600


def test_a_token_that_cannot_be_kept_is_one_clear_error(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(ExporterError, match=r"cannot keep the access token in .*: Not a directory"):
        token_for(Settings(state_dir=tmp_path / "file", listen=EVERYWHERE))
