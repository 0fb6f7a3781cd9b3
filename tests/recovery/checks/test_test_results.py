"""Recovery never takes the tests for green unless a run shows it."""

import pytest

from muse_exporter.model.advice import Item, Result
from tests.recovery.scene import check

RED = "FAILED test_app.py::test_limit - no\n1 failed, 9 passed in 0.1s\n"
GREEN = "2 passed in 0.1s\n"


@pytest.mark.parametrize(
    ("then", "decision"), [("pytest test_other.py", "ROLL_BACK"), ("pytest test_app.py", "CONTINUE")]
)
def test_one_green_file_clears_only_its_own_failures(scene, then, decision):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest", output=RED, exit_code=1)
    scene.run(then, output=GREEN)
    assert scene.advice().decision == decision


def test_a_failure_from_before_the_last_edit_is_a_warning(scene):
    scene.run("pytest", output=RED, exit_code=1)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest test_other.py", output=GREEN)
    advice = scene.advice()
    assert (advice.decision, check(advice, Item.TESTS_PASS).result) == ("CONTINUE", Result.UNKNOWN)
    assert "test_app.py::test_limit" in advice.reasons[-1]
    assert "test_app.py::test_limit" in advice.resume_prompt


def test_an_outdated_result_is_called_so(scene):
    scene.run("pytest", output=GREEN)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    assert "outdated" in scene.advice().reasons[-1]


@pytest.mark.parametrize(
    ("command", "output"), [("make test | tail -1", "done\n"), ("go test ./... | head -1", "ok  \tx/a\t0.1s\n")]
)
def test_a_pipe_that_hides_the_verdict_is_no_pass(scene, command, output):
    scene.run(command, output=output)
    assert check(scene.advice(), Item.TESTS_PASS).result is Result.UNKNOWN
