"""stack/native.sh, with stand-ins for the programs that it runs."""

import subprocess

import pytest

from tests.support.programs import ROOT

DOCKER = """
case $1 in
    info) [ -n "$ENGINE" ] && echo "$ENGINE" ;;
    network) echo 172.17.0.1 ;;
    compose) echo "$PWD: docker $*" ;;
esac
"""
EXPORTER = 'echo "$PWD: muse-exporter $* at $MUSE_EXPORTER_LISTEN to $MUSE_EXPORTER_OTLP_ENDPOINT"'


@pytest.fixture
def native(tmp_path):
    def run(system, engine):
        for name, body in {"docker": DOCKER, "muse-exporter": EXPORTER, "uname": f"echo {system}"}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "ENGINE": engine}
        command = ["sh", ROOT / "stack" / "native.sh", "--retain", "1h"]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize(
    ("system", "engine", "address"),
    [
        ("Darwin", "Docker Desktop", "127.0.0.1"),
        ("Darwin", "OrbStack", "127.0.0.1"),
        ("Linux", "Docker Desktop", "127.0.0.1"),
        ("Linux", "Ubuntu 24.04 LTS", "172.17.0.1"),
    ],
)
def test_the_exporter_listens_where_the_containers_can_reach_it(native, tmp_path, system, engine, address):
    lines = native(system, engine).stdout.splitlines()
    assert f"{ROOT}: docker compose -f docker-compose.yml -f docker-compose.native.yml up --detach" in lines
    assert lines[-1] == f"{tmp_path}: muse-exporter serve --retain 1h at {address}:19477 to http://127.0.0.1:4318"


def test_a_stopped_engine_is_one_clear_line(native):
    result = native("Linux", engine="")
    assert (result.returncode, result.stdout, result.stderr) == (2, "", "Docker is not running.\n")
