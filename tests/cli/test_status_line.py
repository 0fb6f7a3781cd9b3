"""`status --line`."""

import os

import pytest

from tests.support.exporter import cli
from tests.support.sessions import begin


def line(store, **env):
    result = cli("status", "--line", "--logs", store, env=os.environ | env)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        ("C.UTF-8", "2 running · 1 needs you · 127/127 (4 failed)\n"),
        ("C", "2 running | 1 needs you | 127/127 (4 failed)\n"),
    ],
)
def test_it_counts_and_shows_nothing_from_a_log(store, locale, expected):
    hostile = "#(touch x)#[fg=red]\x1b[31m%n$(id)"
    testing = begin(store, name=hostile, branch=hostile)
    testing.command("pytest", output=f"FAILED {hostile}\n=== 4 failed, 123 passed in 9.0s ===\n", exit_code=1)
    begin(store).announce_command(hostile).request_approval()
    with begin(store).path.open("a") as log:
        log.write("not a record\n")
    assert line(store, LC_ALL=locale) == expected


def test_it_is_empty_with_nothing_to_show(store):
    assert line(store) == "\n"
    begin(store).end_run()
    assert line(store) == "\n"


def test_it_does_not_go_with_json(store):
    assert cli("status", "--line", "--json", "--logs", store).returncode == 2
