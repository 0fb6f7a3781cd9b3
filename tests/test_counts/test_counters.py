import random
import subprocess
import sys
import tomllib
import tracemalloc
from itertools import pairwise
from pathlib import Path

import pytest

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts import TestCounter, runner_named_in
from muse_exporter.test_counts.counter import READERS
from muse_exporter.test_counts.lines import LONGEST_LINE
from tests.support.commands import classify

FOLDER = Path(__file__).with_name("output")
CASES = tomllib.loads((FOLDER / "expected.toml").read_text())

# Until their summary, these overcount (reruns, tests that print results) or look complete (a first suite of two).
CORRECTED_LATER = {
    "pytest_no_capture",
    "pytest_verbose_no_capture",
    "pytest_odd_outcomes",
    "pytest_twice",
    "surefire_reruns",
    "tap_prove_verbose",
    "tap_subtests",
    "vitest_bail",
    "vitest_tap_nested",
}


def output(name):
    return (FOLDER / f"{name}.txt").read_bytes()


def runner(name):
    return classify(CASES[name]["command"]).runner


def expected(name):
    case = CASES[name]
    if "counts" not in case:
        return None
    finished = case.get("finished", "killed" not in case)
    return TestCounts(*case["counts"], case.get("total"), finished, case.get("unit", "tests"))


class NumbersOnly(TestCounter):
    """Leaves out the names of failing tests, which `test_names` checks."""

    def _named(self, counts):
        return counts


def fed(*chunks, hint=None):
    counter = NumbersOnly(hint)
    for chunk in chunks:
        counter.feed(chunk)
    return counter


def result(name, counter):
    return counter.counts() if "killed" in CASES[name] else counter.end()


def test_every_reader_has_real_output():
    assert {runner(name) for name in CASES} >= set(READERS)
    assert {path.stem for path in FOLDER.glob("*.txt")} == set(CASES)


@pytest.mark.parametrize("name", CASES)
class TestRealOutput:
    def test_whole(self, name):
        assert classify(CASES[name]["command"]).runs_tests
        for hint in (runner(name), None, "unheard-of"):
            assert result(name, fed(output(name), hint=hint)) == expected(name)
        assert result(name, fed(output(name).replace(b"\n", b"\r\n").decode())) == expected(name)
        assert result(name, fed(output(name).rstrip())) == expected(name)

    def test_any_split_gives_the_same_counts(self, name):
        data, chance = output(name), random.Random(name)
        for _ in range(3):
            cuts = [0, *sorted(chance.choices(range(len(data)), k=40)), len(data)]
            counter = NumbersOnly(runner(name))
            for number, (start, stop) in enumerate(pairwise(cuts)):
                counter.feed(data[start:stop])
                if number % 10 == 0:
                    at_once = fed(data[:stop], hint=runner(name))
                    assert (counter.counts(), counter.end()) == (at_once.counts(), at_once.end())
            assert result(name, counter) == expected(name)


@pytest.mark.parametrize("name", sorted(name for name in CASES.keys() - CORRECTED_LATER if expected(name)))
def test_no_beginning_claims_more_than_the_whole(name):
    data, final = output(name), expected(name)
    counter, step = NumbersOnly(runner(name)), len(data) // 700 + 1
    for start in range(0, len(data), step):
        counter.feed(data[start : start + step])
        if counts := counter.counts():
            assert all(now <= in_the_end for now, in_the_end in zip(counts[:3], final[:3], strict=True))
            assert counts.total in (None, final.total)
            assert not counts.finished or counts == final


@pytest.mark.parametrize(
    ("name", "total"),
    [
        *[(name, 127) for name in ("pytest_tty", "pytest_v", "pytest_xdist", "pytest_xdist_v", "ctest", "tap")],
        *[(name, None) for name in ("pytest_q", "unittest", "unittest_v", "jest_verbose", "mocha", "node_spec")],
        *[(name, None) for name in ("node_tap", "cargo", "cargo_q", "go_v")],
    ],
)
def test_counts_test_by_test(name, total):
    counter, seen = TestCounter(runner(name)), {}
    for byte in output(name):
        counter.feed(bytes([byte]))
        if counts := counter.counts():
            seen[counts.done] = counts
    assert seen.keys() >= set(range(2, 128))
    assert (seen[84].total, seen[84].finished) == (total, False)


@pytest.mark.parametrize("name", ["cargo", "go_v", "go_json", "tap", "surefire", "gradle"])
def test_some_runners_finish_only_with_their_command(name):
    counter = fed(output(name))
    assert not counter.counts().finished
    assert counter.end().finished


@pytest.mark.parametrize("name", ["pytest_q", "unittest", "jest_verbose", "mocha", "node_tap", "cargo", "go_v"])
def test_a_runner_cut_short_gets_no_total(name):
    counts = fed(
        output(name)[:100] if name in ("pytest_q", "unittest") else output(name)[:900], hint=runner(name)
    ).end()
    assert (counts.total, counts.finished) == (None, False)


@pytest.mark.parametrize(
    "name", ["pytest_plain", "pytest_xdist_v", "unittest_v", "jest", "vitest", "mocha", "node_spec", "ctest", "rspec"]
)
def test_the_summary_makes_up_for_a_missing_head_or_middle(name):
    lines = output(name).splitlines(keepends=True)
    ending = lines[-(95 if name == "node_spec" else 40) :]
    assert fed(*ending).end() == expected(name)
    assert fed(*lines[:8], b"[... truncated ...]\n", *ending).end() == expected(name)


@pytest.mark.parametrize(
    ("name", "lines"), [("tap", 20), ("node_spec", 25), ("mocha", 12), ("cargo", 9), ("pytest_very_quiet", 4)]
)
def test_an_ending_without_a_summary_gives_no_count(name, lines):
    assert fed(*output(name).splitlines(keepends=True)[-lines:], hint=runner(name)).end() is None


@pytest.mark.parametrize(("name", "lines"), [("cargo", 50), ("go_v", 10)])
def test_the_last_binaries_are_not_the_total(name, lines):
    assert fed(*output(name).splitlines(keepends=True)[-lines:]).end().total is None


SUITES = [
    *("pytest_files", "pytest_quiet", "unittest_docstrings", "jest_groups", "vitest_4", "mocha_groups", "rspec"),
    *("node_groups_spec", "node_groups_tap", "tap_tape", "cargo_captured", "nextest", "go_packages", "ctest_parallel"),
    *("surefire", "gradle_events"),
]


@pytest.mark.parametrize("first", SUITES)
def test_suites_add_up(first):
    sums = {second: fed(output(first), output(second), hint=runner(first)).end() for second in SUITES}
    assert sums == dict.fromkeys(SUITES, TestCounts(34, 6, 6, 46, finished=True))


def test_a_suite_that_crashed_leaves_the_sum_unfinished():
    assert fed(output("pytest_cut"), "\n", output("pytest_k")).end() == TestCounts(84, 4, 6, 137)


def test_a_later_report_takes_back_an_imitated_summary():
    ending = "=== 9 passed in 0.1s ===\n=== short test summary info ===\nFAILED a.py::a\n1 failed in 0.2s\n"
    assert fed(ending).counts() == TestCounts(0, 1, 0, 1, finished=True)


def test_dots_still_count_where_a_test_logs_on_their_line():
    assert fed("..WARNING:root:slow\n.F.Error: retrying\ns.", hint="unittest").counts() == TestCounts(5, 1, 1)


def test_dots_that_a_test_prints_do_not_outvote_the_summary():
    assert fed(".........\n..\n2 passed in 0.1s\n", hint="pytest").end() == TestCounts(2, 0, 0, 2, finished=True)


@pytest.mark.parametrize("echo", ["pytest -q", ".venv/bin/python -m unittest"])
def test_the_command_that_make_echoes_says_whose_dots_they_are(echo):
    assert fed(f"{echo}\n..F.s").counts() == TestCounts(3, 1, 1)
    assert fed("..F.s").counts() is None


@pytest.mark.parametrize("hint", [None, *READERS])
def test_other_output_gives_no_count(hint):
    text = "Collecting pytest\n  - a list\n  1) another\nok\nOK\n ✔ Container db\nFAIL\n3 passed, 9 failed\n\udcff\0\n"
    assert fed(text, b"\xff\xfe\n", hint=hint).end() is None


def test_an_overlong_line_is_cut_at_the_same_place_however_it_arrives():
    dots = "." * (LONGEST_LINE + 5000)
    pieces = [dots[start : start + 999] for start in range(0, len(dots), 999)]
    assert fed(*pieces, hint="unittest").counts() == fed(dots, hint="unittest").counts() == TestCounts(LONGEST_LINE)


@pytest.mark.parametrize("chunk", [b"x" * 50_000, b"noise\n" * 8000 + b"--- PASS: TestA (0.00s)\n"])
def test_memory_does_not_grow_with_the_output(chunk):
    counter = fed(chunk, b"\n", chunk)
    tracemalloc.start()
    for _ in range(100):
        counter.feed(chunk)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_hint_from_bare_arguments():
    assert runner_named_in(["uv", "run", ".venv/bin/pytest", "-k", "go"]) == "pytest"
    assert runner_named_in(["sh", "-c", "cd api&&pytest -q"]) == "pytest"
    assert runner_named_in(["make", "test"]) is None


def test_counting_needs_no_parser():
    code = "import sys, muse_exporter.test_counts; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
