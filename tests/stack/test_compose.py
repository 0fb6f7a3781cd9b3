"""No engine runs here: Compose itself resolves the files, and these tests check that they agree with the rest."""

import json
import os
import re
import subprocess
import tomllib
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from muse_exporter.settings.loading import SETTING_TYPES
from muse_exporter.settings.model import Settings
from muse_exporter.settings.values import TraceUrl, convert
from tests.alerts.shipped import ALERTMANAGER, load
from tests.support.programs import ROOT, program
from tests.support.prometheus import RULES, run_tool

STORE = "/home/dev/.local/share/muse"
OVERLAYS = [None, "native", "hub"]


def compose(overlay=None, *flags, **variables):
    files = ["docker-compose.yml", *([f"docker-compose.{overlay}.yml"] if overlay else [])]
    command = [program("docker-compose"), f"--env-file={os.devnull}", *(f"--file={ROOT / name}" for name in files)]
    environment = {"PATH": os.environ["PATH"], "HOME": "/home/dev", **variables}
    return subprocess.run(
        [*command, *flags, "config", "--format=json"], env=environment, capture_output=True, text=True
    )


@cache
def services(overlay=None, *flags, **variables):
    result = compose(overlay, *flags, GRAFANA_ADMIN_PASSWORD="a-password", **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def flag(service, name):
    return next(word.partition("=")[2] for word in service["command"] if word.lstrip("-").startswith(f"{name}="))


def on_host(service, path):
    """The file in the checkout that a container sees at `path`."""
    path = PurePosixPath(os.path.normpath(path))
    mounts = [mount for mount in service["volumes"] if path.is_relative_to(mount["target"])]
    mount = max(mounts, key=lambda mount: len(mount["target"]))
    assert mount["type"] == "bind"
    return Path(mount["source"]) / path.relative_to(mount["target"])


def listens_at(address, overlay=None):
    name, _, port = address.partition(":")
    return int(port) in [each["target"] for each in services(overlay)[name]["ports"]]


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_every_service_is_pinned_checked_and_on_loopback(overlay):
    for name, service in services(overlay, "--profile=demo").items():
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"]), name
        assert service["healthcheck"]["test"], name
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}, name
        for mount in service.get("volumes", []):
            if mount["type"] == "bind":
                assert mount["read_only"], mount
                assert mount["source"] == STORE or Path(mount["source"]).exists(), mount


def test_which_services_start():
    backends = {"prometheus", "alertmanager", "tempo", "grafana"}
    assert set(services()) == {*backends, "exporter"}
    assert set(services(None, "--profile=demo")) == {*backends, "exporter", "demo"}
    assert set(services("native")) == set(services("hub")) == backends


def test_no_port_is_published_twice_and_health_checks_ask_a_published_one():
    everything = services(None, "--profile=demo").values()
    published = [port["published"] for service in everything for port in service["ports"]]
    assert len(published) == len(set(published))
    for service in everything:
        if asked := urlsplit(service["healthcheck"]["test"][-1]).port:
            assert asked in [port["target"] for port in service["ports"]]


@pytest.mark.parametrize(
    ("variables", "store"),
    [
        ({}, STORE),
        ({"XDG_DATA_HOME": "/data"}, "/data/muse"),
        ({"MUSE_STORE": "/mnt/my store"}, "/mnt/my store"),
        ({"MUSE_STORE": "~/m"}, "/home/dev/m"),
        ({"MUSE_STORE": "./m"}, str(ROOT / "m")),
    ],
)
def test_the_store_is_mounted_where_the_exporter_looks_and_is_never_created(variables, store):
    exporter = services(**variables)["exporter"]
    (mount,) = [mount for mount in exporter["volumes"] if mount["source"] == store]
    assert exporter["environment"]["MUSE_EXPORTER_LOGS"] == mount["target"] == "/muse"
    assert mount["read_only"]
    assert not mount["bind"].get("create_host_path")


def test_the_exporter_is_given_real_settings_and_keeps_its_state():
    dockerfile = (ROOT / "exporter" / "Dockerfile").read_text()
    exporter, demo = (services(None, "--profile=demo")[name] for name in ("exporter", "demo"))
    given = re.findall(r"MUSE_EXPORTER_(\w+)", " ".join([*exporter["environment"], *demo["environment"], dockerfile]))
    assert {name.lower() for name in given} <= set(SETTING_TYPES)
    assert f"MUSE_EXPORTER_LISTEN=0.0.0.0:{Settings.listen.port}" in dockerfile
    assert "USER 1000:1000" in dockerfile
    assert exporter["user"] == "1000:1000"

    (volume,) = [mount["target"] for mount in exporter["volumes"] if mount["type"] == "volume"]
    assert PurePosixPath(exporter["environment"]["MUSE_EXPORTER_STATE_DIR"]).parent == PurePosixPath(volume)
    assert f"-m 1777 {volume}\n" in dockerfile
    assert "XDG_CONFIG_HOME=/etc " in dockerfile
    assert on_host(exporter, "/etc/muse-exporter/config.toml") == ROOT / "stack" / "exporter.toml"


def test_the_live_page_links_to_its_trace_on_a_board_since_viewers_may_not_explore():
    link = services()["exporter"]["environment"]["MUSE_EXPORTER_TRACE_URL"]
    url = urlsplit(convert(link, TraceUrl).replace("{trace_id}", "4bf9"))
    assert (url.netloc, url.path) == ("localhost:3000", "/d/muse-run")
    assert parse_qs(url.query) == {"viewPanel": ["100"], "var-session": ["{session_id}"], "var-trace": ["4bf9"]}
    assert link.removeprefix("http://localhost:3000") in (ROOT / "stack" / "native.sh").read_text()

    own = "https://traces.example.com/{trace_id}"
    assert services(MUSE_EXPORTER_TRACE_URL=own)["exporter"]["environment"]["MUSE_EXPORTER_TRACE_URL"] == own


def test_the_build_context_holds_all_that_the_wheel_is_made_of():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    kept = [line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")]
    for needed in map(PurePosixPath, [*wheel["packages"], *wheel["force-include"], "README.md", "pyproject.toml"]):
        assert any(path.match(pattern) for path in (needed, *needed.parents[:-1]) for pattern in kept), needed


@pytest.mark.parametrize("overlay", [None, "hub"])
def test_prometheus_finds_its_files_and_its_targets(overlay):
    service = services(overlay)["prometheus"]
    inside = PurePosixPath(flag(service, "config.file"))
    assert "SUCCESS" in run_tool("promtool", "check", "config", on_host(service, inside))
    config = load(on_host(service, inside))
    assert [on_host(service, inside.parent / path) for path in config["rule_files"]] == [RULES]
    assert (on_host(service, flag(service, "web.user-assets")) / "Watchdog.md").exists()

    jobs = [*config["scrape_configs"], *config["alerting"]["alertmanagers"]]
    for target in (target for job in jobs for group in job.get("static_configs", []) for target in group["targets"]):
        assert listens_at(target.replace("localhost", "prometheus"), overlay), target

    links = config["global"]["external_labels"]
    assert set(links) == set(re.findall(r"externalLabels\.(\w+)", RULES.read_text()))
    assert {value.strip("${}") for value in links.values()} == set(service["environment"])


def test_prometheus_finds_the_demo_and_the_native_exporter():
    job = load(ROOT / "stack" / "prometheus.yml")["scrape_configs"][0]
    demo = services(None, "--profile=demo")["demo"]
    (discovery,) = job["dns_sd_configs"]
    assert discovery["names"] == demo["networks"]["default"]["aliases"]
    assert discovery["port"] == demo["ports"][0]["target"]

    assert job["static_configs"] == [{"targets": [f"exporter:{Settings.listen.port}"]}]
    assert [re.split("[=:]", host) for host in services("native")["prometheus"]["extra_hosts"]] == [
        ["exporter", "host-gateway"]
    ]


def test_alertmanager_finds_its_configuration_and_its_secrets():
    service = services()["alertmanager"]
    assert on_host(service, flag(service, "config.file")) == ALERTMANAGER
    secrets = re.findall(r"_file: ([\w/]+)", ALERTMANAGER.read_text())
    assert {on_host(service, path).parent for path in secrets} == {ROOT / "secrets"}


def test_spans_go_where_tempo_listens_and_are_kept_on_its_volume():
    service = services()["tempo"]
    config = load(on_host(service, flag(service, "config.file")))
    endpoint = urlsplit(services()["exporter"]["environment"]["MUSE_EXPORTER_OTLP_ENDPOINT"])
    assert listens_at(endpoint.netloc)
    assert config["distributor"]["receivers"]["otlp"]["protocols"]["http"]["endpoint"] == f"0.0.0.0:{endpoint.port}"
    assert listens_at(f"tempo:{config['server']['http_listen_port']}")
    (volume,) = [mount["target"] for mount in service["volumes"] if mount["type"] == "volume"]
    assert all(path.startswith(f"{volume}/") for path in re.findall(r"path: (\S+)", yaml.safe_dump(config)))


def test_tempo_searches_all_that_it_keeps_and_returns_the_largest_trace_that_it_accepts():
    config = load(ROOT / "stack" / "tempo.yml")
    slacks = [part["wal"]["ingestion_time_range_slack"] for part in (config["live_store"], config["storage"]["trace"])]
    assert {*slacks, config["query_frontend"]["search"]["max_duration"]} == {"336h"}
    assert config["storage"]["trace"]["blocklist_poll"] == "30s"
    messages = [
        config["server"]["grpc_server_max_recv_msg_size"],
        config["server"]["grpc_server_max_send_msg_size"],
        config["querier"]["frontend_worker"]["grpc_client_config"]["max_send_msg_size"],
    ]
    assert min(messages) > config["overrides"]["defaults"]["global"]["max_bytes_per_trace"]


def test_grafana_finds_its_data_sources_and_the_boards_that_pages_link_to():
    service = services()["grafana"]
    provisioning = "/etc/grafana/provisioning"
    (sources,) = map(load, on_host(service, f"{provisioning}/datasources").iterdir())
    urls = {source["uid"]: urlsplit(source["url"]) for source in sources["datasources"]}
    assert {uid: url.hostname for uid, url in urls.items()} == {"prometheus": "prometheus", "tempo": "tempo"}
    assert all(listens_at(url.netloc) for url in urls.values())

    (providers,) = map(load, on_host(service, f"{provisioning}/dashboards").iterdir())
    folder = on_host(service, providers["providers"][0]["options"]["path"])
    boards = {board["uid"]: board for board in (json.loads(path.read_text()) for path in folder.glob("*.json"))}
    assert on_host(service, service["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]).exists()
    variables = [variable for board in boards.values() for variable in board["templating"]["list"]]
    assert {variable["current"]["value"] for variable in variables if variable["type"] == "datasource"} == set(urls)

    links = RULES.read_text()
    run = boards["muse-run"]
    assert set(re.findall(r"/d/([\w-]+)", links)) <= set(boards)
    assert set(re.findall(r"var-(\w+)=", links)) <= {variable["name"] for variable in run["templating"]["list"]}
    assert [str(panel["id"]) for panel in run["panels"] if panel["type"] == "traces"] == re.findall(
        r"viewPanel=(\d+)", links
    )


def test_anonymous_users_may_only_look_and_on_a_hub_not_even_that():
    assert services()["grafana"]["environment"]["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
    assert services("hub")["grafana"]["environment"]["GF_AUTH_ANONYMOUS_ENABLED"] == "false"
    assert "a hub needs a password" in compose("hub").stderr


def test_a_hub_opens_only_what_hosts_and_people_need():
    hub = services("hub", MUSE_HUB_ADDRESS="192.0.2.7")
    opened = {(name, port["target"]) for name in hub for port in hub[name]["ports"] if port["host_ip"] == "192.0.2.7"}
    assert opened == {("prometheus", 9090), ("tempo", 4318), ("grafana", 3000)}
    assert "--web.enable-remote-write-receiver" in hub["prometheus"]["command"]
    assert hub["prometheus"]["environment"]["MUSE_GRAFANA_URL"] == "http://192.0.2.7:3000"

    agent = ROOT / "stack" / "agent" / "prometheus.yml"
    assert "SUCCESS" in run_tool("promtool", "check", "config", "--agent", agent)
    assert listens_at(f"prometheus:{urlsplit(load(agent)['remote_write'][0]['url']).port}", "hub")
