import pytest

from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import format_age, parse_duration
from muse_exporter.errors import UsageError
from muse_exporter.settings.loading import SETTING_TYPES, load_settings
from tests.support.programs import ROOT


@pytest.fixture
def load(tmp_path):
    def load(toml="", environ=None, encoding="utf-8", **flags):
        (tmp_path / "config.toml").write_bytes(toml.encode(encoding))
        return load_settings({"config": str(tmp_path / "config.toml"), **flags}, environ or {})

    return load


def test_flags_outrank_variables_which_outrank_the_file(load):
    environ = {"MUSE_EXPORTER_HOST": "variable", "MUSE_EXPORTER_RETAIN": "2h", "MUSE_EXPORTER_CONTENT": ""}
    settings = load('host = "file"\nretain = "1h"\ncontent = "redacted"', environ, host="flag")
    assert (settings.host, settings.retain, settings.content) == ("flag", 7200, "redacted")


def test_paths_in_the_file_count_from_its_folder(load, tmp_path):
    assert load('logs = ["muse", "/srv/muse"]').logs == (tmp_path / "muse", tmp_path / "/srv/muse")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load('host = "é"\r\n\r\nstale-after = "1h"', encoding=encoding) == load('host = "é"\nstale_after = "1h"')


def test_lanes_inherit_thresholds_and_the_first_match_wins(load):
    settings = load(
        'run_deadline = "1d"\n'
        '[lanes.both]\nworkspaces = "/srv/*"\nmodels = ["big-*"]\n'
        '[lanes.server]\nworkspaces = ["/srv"]\nstale_after = "4m"\n'
    )
    lane = settings.lane_for("/srv/app", "small")
    assert (lane.name, lane.overdue_after, lane.stale_after, lane.run_deadline) == ("server", 120, 240, 86400)
    assert [settings.lane_for(path, "big-1").name for path in ("/srv/app", "/srv2", None)] == ["both", *["default"] * 2]


def test_command_patterns(load):
    commands = load('[commands]\ntests = ["just check"]\n[commands.effects]\ndeploy = ["shipit"]').commands
    assert (commands.tests, commands.effects) == (("just check",), {"deploy": ("shipit",)})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stale_after": "soon"}, "--stale-after: 'soon' is not a duration"),
        ({"retain": "10"}, "--retain: '10' is not a duration"),
        ({"listen": "nowhere"}, "--listen: 'nowhere' is not an address"),
        ({"otlp_endpoint": "localhost:4318"}, "--otlp-endpoint: expected a URL"),
        ({"external_url": "https://dev:pw@example.com"}, "--external-url: expected a URL without credentials"),
        ({"overdue_after": "2h", "stale_after": "1h"}, "must not be longer"),
        ({"environ": {"MUSE_EXPORTER_CONTENT": "all"}}, "MUSE_EXPORTER_CONTENT: 'all' is neither"),
        ({"toml": "stale_afer = '1h'"}, "stale_afer: no such setting; did you mean stale_after"),
        ({"toml": "max_sessions = 0"}, "max_sessions: 0 is not a whole number"),
        ({"toml": "retain = 10"}, "retain: 10 is not a duration"),
        ({"toml": "max_sessions = true"}, "max_sessions: True is not a whole number"),
        ({"toml": "logs = ['a', ' ']"}, "logs: expected text"),
        ({"toml": "config_file = 'a'"}, "config_file: no such setting"),
        ({"retain": "0s"}, "--retain: '0s' is not a duration above zero"),
        ({"listen": ":70000"}, "--listen: ':70000' is not an address"),
        ({"trace_url": "http://tempo"}, "--trace-url: expected a URL with {trace_id}"),
        ({"toml": "host = "}, "not valid TOML"),
        ({"toml": "[lanes.a]\nstale_after = '1h'"}, "lanes.a: a lane needs"),
        ({"toml": "[[lanes]]\nname = 'a'"}, r"\[lanes.NAME\]"),
        ({"toml": "[commands]\ntests = [1]"}, "commands.tests: expected text"),
        ({"toml": "host = 'é'", "encoding": "latin-1"}, "neither UTF-8 nor UTF-16"),
    ],
)
def test_a_bad_value_names_its_setting(load, given, message):
    with pytest.raises(UsageError, match=message):
        load(**given)


@pytest.mark.parametrize("name", ["token", "otlp_endpoint", "external_url", "trace_url"])
@pytest.mark.parametrize("value", [["hunter2"], {"key": "hunter2"}])
def test_an_error_never_quotes_what_may_be_a_secret(load, name, value):
    with pytest.raises(UsageError) as error:
        load(**{name: value})
    assert "hunter2" not in str(error.value)


def test_variables_spell_lists_numbers_and_addresses_as_text(load):
    given = {"LOGS": "/a:/b", "ALLOWED_URL_HOSTS": "a.test, b.test", "MAX_SESSIONS": " 7", "LISTEN": "[::1]:80"}
    settings = load(environ={f"MUSE_EXPORTER_{name}": value for name, value in given.items()})
    assert (list(map(str, settings.logs)), settings.allowed_url_hosts) == (["/a", "/b"], ("a.test", "b.test"))
    assert (settings.max_sessions, str(settings.listen)) == (7, "[::1]:80")


def test_the_state_is_never_kept_in_muses_store(load):
    with pytest.raises(UsageError, match="inside Muse's store"):
        load(state_dir=str(AGENT.store.default_root() / "exporter"))


@pytest.mark.parametrize(("text", "shown"), [("90s", "1m"), ("1h30m", "1h30m"), ("1.5d", "1d12h"), ("500ms", "0s")])
def test_durations(text, shown):
    assert format_age(parse_duration(text)) == shown


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in SETTING_TYPES if f"`{name}`" not in page] == []
