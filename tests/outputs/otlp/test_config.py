import pytest

from muse_exporter.errors import UsageError
from muse_exporter.outputs.otlp.config import load_otlp_config
from muse_exporter.settings.model import Settings

OTLP = "OTEL_EXPORTER_OTLP_"


def load(endpoint="https://tempo.test", *, from_file=False, **environ):
    return load_otlp_config(Settings(otlp_endpoint=endpoint, otlp_endpoint_from_file=from_file, host="b2"), environ)


def test_no_endpoint_means_no_spans_whatever_else_is_set():
    assert load(None, OTEL_EXPORTER_OTLP_PROTOCOL="grpc", OTEL_EXPORTER_OTLP_ENDPOINT=" ") is None


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("http://tempo.test:4318", "http://tempo.test:4318/v1/traces"),
        ("http://tempo.test/otlp/", "http://tempo.test/otlp/v1/traces"),
        ("http://tempo.test/v1/traces", "http://tempo.test/v1/traces"),
        ("http://[::1]:4318?tenant=a", "http://[::1]:4318/v1/traces?tenant=a"),
    ],
)
def test_a_base_url_gets_the_path_for_traces(base, url):
    assert load(base).url.url == load(None, OTEL_EXPORTER_OTLP_ENDPOINT=base).url.url == url


def test_the_flag_outranks_the_variables_and_they_outrank_the_file():
    environ = {f"{OTLP}ENDPOINT": "http://all.test", f"{OTLP}TRACES_ENDPOINT": "http://traces.test/as/is"}
    assert load("http://own.test", **environ).url.host == "own.test"
    assert load("http://own.test", from_file=True, **environ).url.url == "http://traces.test/as/is"
    assert load("http://own.test", from_file=True).url.host == "own.test"


@pytest.mark.parametrize(("name", "value"), [("OTEL_SDK_DISABLED", "TRUE"), ("OTEL_TRACES_EXPORTER", "none")])
def test_an_off_switch_wins_and_says_so(name, value, caplog):
    assert load(**{name: value}) is None
    assert name in caplog.text


@pytest.mark.parametrize(("value", "seconds"), [("2500", 2.5), ("100", 0.1), ("30", 30), ("0", 600), ("", 10)])
def test_a_timeout_is_milliseconds_unless_it_is_plainly_seconds(value, seconds):
    assert load(OTEL_EXPORTER_OTLP_TIMEOUT=value).timeout == seconds


@pytest.mark.parametrize(("value", "seconds"), [("99", 99), ("120", 0.12), ("600", 0.6)])
def test_a_timeout_that_could_be_in_either_unit_is_a_warning(value, seconds, caplog):
    assert load(OTEL_EXPORTER_OTLP_TIMEOUT=value).timeout == seconds
    assert f"OTEL_EXPORTER_OTLP_TIMEOUT={value} is read as {seconds} seconds" in caplog.text
    assert f"write {value}000." in caplog.text


@pytest.mark.parametrize("value", ["0", "10", "60", "1000", "120000"])
def test_a_plain_timeout_is_no_warning(value, caplog):
    load(OTEL_EXPORTER_OTLP_TIMEOUT=value)
    assert caplog.text == ""


def test_headers_for_traces_replace_those_for_all_signals():
    environ = {f"{OTLP}HEADERS": "a=1", f"{OTLP}TRACES_HEADERS": "Authorization=Basic YQ==, X-Team=a%2Cb,"}
    assert load(**environ).headers == {"authorization": "Basic YQ==", "x-team": "a,b"}


def test_credentials_in_the_url_become_a_header_and_are_never_shown():
    config = load("https://dev:p%40ss@tempo.test?key=hunter2", OTEL_EXPORTER_OTLP_HEADERS="x-key=hunter2")
    assert config.headers["authorization"] == "Basic ZGV2OnBAc3M="
    assert repr(config) == "<OtlpConfig https://tempo.test/v1/traces>"


def test_the_resource_holds_nothing_that_changes_between_processes():
    assert dict(load().resource.attributes) == {"service.name": "muse-code", "host.name": "b2"}
    config = load(OTEL_RESOURCE_ATTRIBUTES="team=a%20b, service.name=x,host.name=h", OTEL_SERVICE_NAME="agents")
    assert dict(config.resource.attributes) == {"service.name": "agents", "host.name": "h", "team": "a b"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (f"{OTLP}PROTOCOL", "grpc"),
        (f"{OTLP}TRACES_PROTOCOL", "http/json"),
        (f"{OTLP}COMPRESSION", "zstd"),
        (f"{OTLP}TIMEOUT", "10s"),
        (f"{OTLP}TIMEOUT", "-1"),
        (f"{OTLP}TIMEOUT", "nan"),
        (f"{OTLP}HEADERS", "Authorization: Bearer hunter2"),
        (f"{OTLP}HEADERS", "key=hunter2%0D%0AHost:%20other"),
        (f"{OTLP}HEADERS", "key=hunter2%E2%82%AC"),
        (f"{OTLP}ENDPOINT", "tempo.test:4318"),
        (f"{OTLP}ENDPOINT", "http://dev:hunter2@tempo.test:port"),
        (f"{OTLP}ENDPOINT", "http://dev:12/hunter2@tempo.test"),
        (f"{OTLP}CERTIFICATE", "missing.pem"),
        (f"{OTLP}CERTIFICATE", __file__),
        (f"{OTLP}CLIENT_CERTIFICATE", __file__),
        (f"{OTLP}CLIENT_KEY", __file__),
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_RESOURCE_ATTRIBUTES", "a=1,hunter2"),
        ("HTTPS_PROXY", "socks5://dev:hunter2@proxy.test"),
    ],
)
def test_a_bad_value_is_named_and_no_key_is_quoted(name, value, caplog):
    with pytest.raises(UsageError, match=name) as refusal:
        load(from_file=True, **{name: value})
    assert "hunter2" not in f"{refusal.value}{caplog.text}"


@pytest.mark.parametrize(
    ("endpoint", "no_proxy", "is_proxied"),
    [
        ("http://tempo.corp.test", "", True),
        ("http://tempo.corp.test", "other.test, .corp.test", False),
        ("http://tempo.corp.test", "orp.test", True),
        ("http://tempo.corp.test:4318", "tempo.corp.test:4318", False),
        ("http://tempo.corp.test", "*", False),
        ("http://192.0.2.7", "192.0.2.0/24", False),
        ("http://localhost:4318", "", False),
        ("http://[::1]:4318", "", False),
        ("https://tempo.corp.test", "", False),
    ],
)
def test_which_endpoints_go_through_the_proxy(endpoint, no_proxy, is_proxied):
    assert bool(load(endpoint, http_proxy="proxy.test:3128", NO_PROXY=no_proxy).proxy) == is_proxied
