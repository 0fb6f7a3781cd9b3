"""Test results that would mislead: outdated ones, a green file after a red suite, and output that a pipe cut."""

import pytest

from muse_exporter.model.vocabulary import Content
from muse_exporter.views.outbound import Outbound
from muse_exporter.views.session_json import session_json
from tests.support.sessions import begin, look, spans_of

RED = "FAILED tests/test_tax.py::test_rate - no\nFAILED tests/test_vat.py::test_zero - no\n2 failed, 38 passed in 1s\n"
GO_RED = "ok  \tx.dev/a\t0.4s\n--- FAIL: TestRate (0.00s)\nFAIL\nFAIL\tx.dev/b\t1.2s\nFAIL\n"
JEST_RED = "FAIL src/tax.test.js\n  ● rate\nTest Suites: 1 failed, 2 total\nTests:  1 failed, 5 passed, 6 total\n"
JEST_GREEN = "Test Suites: 1 passed, 1 total\nTests:  3 passed, 3 total\n"


def green(tests):
    return f"{tests} passed in 0.2s\n"


@pytest.fixture
def log(store):
    return begin(store, minutes_ago=5)


@pytest.mark.parametrize(
    ("then", "outdated"),
    [
        (lambda log: log.call("write_file", path="tax.py", content=""), True),
        (lambda log: log.command("sed -i s/1/2/ tax.py && mypy", exit_code=1), True),
        (lambda log: log.spawn_worker().call("edit_file", path="tax.py"), True),
        (lambda log: log.command("pytest && ruff format", green(5), seconds=3), True),
        (lambda log: log.command("ruff format && pytest", green(5), seconds=3), False),
        (lambda log: log.announce("edit_file", path="tax.py").begin().fail(), False),
        (lambda log: log.call("write_file", path="/tmp/pr-body.md", content=""), False),
        (lambda log: log.call("write_file", path=".muse-progress/run.md", content=""), False),
        (lambda log: log.command("git commit -am done"), False),
    ],
)
def test_an_edit_outdates_the_result(store, log, then, outdated):
    log.command("pytest", green(5), seconds=1)
    log.advance(1)
    then(log)
    assert str(look(store).tests) == ("5 / 5, outdated" if outdated else "5 / 5")


def test_an_edit_while_the_tests_run_outdates_them(store, log):
    command = log.begin_command("pytest").background()
    log.call("edit_file", path="tax.py", seconds=1)
    log.advance(9)
    command.exit(0, green(5))
    assert look(store).tests.outdated


@pytest.mark.parametrize(
    ("later", "failed_earlier"),
    [
        ([("pytest tests/test_other.py", 4)], 2),
        ([("pytest -k 'not test_rate and not test_zero'", 38)], 2),
        ([("cd docs && pytest", 50)], 2),
        ([("pytest tests/test_tax.py -q", 4)], 1),
        ([("pytest tests/test_tax.py", 4), ("pytest tests/test_vat.py::test_zero", 1)], 0),
        ([("pytest -k 'rate or zero'", 2)], 0),
        ([("pytest --lf", 2)], 0),
        ([("uv run python -m pytest -x --tb short -n 4 2>&1 | tail -3", 39)], 0),
        ([("pytest tests/", 40)], 0),
        ([("make test", 40)], 0),
        ([("make test", 7)], 2),
    ],
)
def test_a_failure_stands_until_its_test_has_passed(store, log, later, failed_earlier):
    log.command("pytest", RED, exit_code=1, seconds=1)
    for command, tests in later:
        log.command(command, green(tests), seconds=1)
    tests = look(store).tests
    assert (tests.failed, tests.failed_earlier, len(tests.failing)) == (0, failed_earlier, failed_earlier)


@pytest.mark.parametrize(
    ("red", "later", "failed_earlier"),
    [
        (("go test ./...", GO_RED), ("go test ./a", "ok  \tx.dev/a\t0.4s\n"), 1),
        (("go test ./...", GO_RED), ("go test ./b -run TestOther", "ok  \tx.dev/b\t0.4s\n"), 1),
        (("go test ./...", GO_RED), ("go test ./... | head -1", "ok  \tx.dev/a\t0.4s\n"), 1),
        (("go test ./...", GO_RED), ("go test -count=1 ./b/...", "ok  \tx.dev/b\t0.4s\n"), 0),
        (("go test ./...", GO_RED), ("go test ./b -run '^TestRate$'", "ok  \tx.dev/b\t0.4s\n"), 0),
        (("npm test", JEST_RED), ("npm test -- src/vat.test.js", JEST_GREEN), 1),
        (("npm test", JEST_RED), ("npx jest src/tax.test.js", JEST_GREEN), 0),
        (("npm test", JEST_RED), ("pytest", green(90)), 1),
        (("make test", "wrong\n"), ("pytest t.py", green(1)), 1),
    ],
)
def test_other_runners_clear_failures_by_file_package_or_name(store, log, red, later, failed_earlier):
    log.command(*red, exit_code=1, seconds=1)
    log.command(*later, seconds=1)
    assert look(store).tests.failed_earlier == failed_earlier


def test_a_workers_run_clears_the_main_agents_failure(store, log):
    log.command("pytest", RED, exit_code=1, seconds=1)
    log.spawn_worker().command("pytest", green(40), seconds=1)
    assert str(look(store).tests) == "40 / 40"


def test_many_green_files_do_not_push_out_a_red_suite(store, log):
    log.command("pytest", RED, exit_code=1, seconds=1)
    for number in range(50):
        log.command(f"pytest tests/test_{number}.py", green(1), seconds=1)
    assert str(look(store).tests) == "1 / 1, 2 failed earlier"


@pytest.mark.parametrize(
    ("pipe", "output", "shown", "finished"),
    [
        ("| tail -20", GO_RED, "2 / 2 packages, 1 failed", True),
        ("| tail -n 2", "ok  \tx.dev/y\t0.4s\nok  \tx.dev/z\t(cached)\n", "2 packages done", True),
        ("| tail -2", "ok  \tx.dev/z\t0.4s\nFAIL\n", "2 packages done, 1 failed", True),
        ("| head -2", "ok  \tx.dev/a\t0.4s\nok  \tx.dev/b\t0.1s\n", "2 packages done", False),
        ("| head -2", "--- FAIL: TestRate (0.00s)\n    a_test.go:5: no\n", "1 package done, 1 failed", False),
        ("| grep ^ok", "ok  \tx.dev/a\t0.4s\n", "1 package done", False),
        ("| grep -v 'no test files'", "ok  \tx.dev/a\t0.4s\n", "1 package done", True),
        ("| grep FAIL", "FAIL\tx.dev/b [build failed]\nFAIL\n", "1 package done, 1 failed", True),
    ],
)
def test_go_behind_a_pipe_claims_no_more_than_it_shows(store, log, pipe, output, shown, finished):
    log.command(f"go test ./... 2>&1 {pipe}", output)
    tests = look(store).tests
    assert (str(tests), tests.finished) == (shown, finished)


def test_names_are_redacted_and_leave_only_if_the_level_allows(store, log):
    log.command("pytest", "FAILED t.py::test_mail[ann@example.com] - no\n1 failed in 1s\n", exit_code=1)
    report = look(store)
    (name,) = session_json(report).tests.failing
    assert name.startswith("t.py::test_mail[")
    assert "ann@" not in name
    assert Outbound(Content.REDACTED, ()).session(report).tests.failing == (name,)
    assert Outbound(Content.METADATA, ()).session(report).tests.failing == ()
    assert "test_mail" not in str(spans_of(store))
