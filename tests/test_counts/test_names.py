import pytest

from muse_exporter.model.vocabulary import MOST_FAILING_NAMES
from muse_exporter.test_counts import TestCounter
from muse_exporter.test_counts.counter import READERS
from tests.test_counts.test_counters import output, runner

FIRST_NAMES = {
    "cargo": "case_28",
    "cargo_quiet": "case_11",
    "ctest": "case_28",
    "go_json": "TestCase28",
    "go_v": "TestCase28",
    "gradle": "app.AlphaTest > case11",
    "jest_console": "alpha › case 11",  # noqa: RUF001
    "mocha": "case 28",
    "mocha_dot": "case 11",
    "nextest_retries": "app::alpha case_11",
    "node_spec": "case 28",
    "node_tap": "case 28",
    "pytest_color": "tests/test_app.py::test_028",
    "pytest_collection_error": "test_bad.py",
    "pytest_cut_v": "tests/test_app.py::test_028",
    "pytest_no_summary": "test_11",
    "pytest_xdist_v": "tests/test_app.py::test_028",
    "rspec": "alpha case 11",
    "surefire": "case11(app.AlphaTest)",
    "tap_prove": "case 11",
    "tap_tape": "case 11",
    "unittest_errors": "test_alpha.T.test_11",
    "vitest_verbose": "test/alpha.test.js > alpha > case 11",
}


def counted(*chunks):
    counter = TestCounter()
    for chunk in chunks:
        counter.feed(chunk)
    return counter.end()


def test_every_reader_is_checked():
    assert set(map(runner, FIRST_NAMES)) == set(READERS)


@pytest.mark.parametrize(("name", "first"), FIRST_NAMES.items())
def test_each_failing_test_is_named_once_however_the_output_arrives(name, first):
    data = output(name)
    counts = counted(data)
    assert (counts.failing[0], len(counts.failing)) == (first, counts.failed)
    assert counted(*(data[start : start + 97] for start in range(0, len(data), 97))) == counts


def test_a_package_that_did_not_build_is_named():
    assert counted(output("go_build_failed_verbose")).failing == ("x.dev/app/nobuild",)


def test_a_green_run_names_nothing_that_its_tests_print():
    assert counted("FAILED inner.py::test_x - no\n=== 3 passed in 0.1s ===\n").failing == ()


def test_the_names_are_bounded_and_do_not_depend_on_their_order():
    lines = [f"FAILED t.py::test_rate[{number}] - assert 1 == 2\n" for number in range(500)]
    forwards, backwards = (counted(*order, "500 failed in 1.0s\n") for order in (lines, reversed(lines)))
    assert forwards == backwards
    assert len(forwards.failing) == MOST_FAILING_NAMES
