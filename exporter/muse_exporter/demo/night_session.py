"""Writes the demo's session that worked through the night, and so gives the report something to tell."""

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.demo.scripted_agent import ScriptedAgent
from muse_exporter.durations import HOUR, MINUTE

_ATTEMPTS = 9


def completed(scratch: ScratchStore) -> None:
    """It goes in circles, fails, is started again, and waits three hours for leave to push."""
    files = {"mailer/send.py": "RETRIES = 0\n", "mailer/backoff.py": "DELAY = 0\n"}
    log, agent = scratch.open_session("linden-otter", "mailer", "fix/retry-bounces", files, ago=7 * HOUR, alive=False)
    log.start_run("Retry soft bounces.")
    agent.read(*files)
    agent.edit("mailer/send.py", "0", "3")
    agent.commit("Retry soft bounces three times")
    _go_in_circles(agent)
    request = log.begin_model_call()
    log.advance(35 * MINUTE)
    request.fail("the connection was reset")
    log.end_run("failed", "API error: the connection was reset")

    log.advance(25 * MINUTE)
    log.start_run("Go on. The tests use a fake clock.")
    agent.think(4 * MINUTE)
    agent.write("tests/conftest.py", "FAKE_CLOCK = True\n")
    agent.run("pytest -v", Suite(52).whole(5 * MINUTE), seconds=5 * MINUTE)
    before = agent.workspace.head or ""
    agent.commit("Back off between retries")
    push = agent.approved("git push origin fix/retry-bounces", after=3 * HOUR + 10 * MINUTE)
    log.advance(3)
    push.exit(0, f"   {before[:7]}..{(agent.workspace.head or '')[:7]}  fix/retry-bounces -> fix/retry-bounces\n")
    log.todos(["Retry soft bounces", "Run the tests", "Push the branch"])
    agent.think()
    log.say("Soft bounces are now retried three times. The branch is pushed.")
    log.end_run()
    log.observe_branch(agent.workspace.branch, agent.workspace.head)
    log.end()


def _go_in_circles(agent: ScriptedAgent) -> None:
    suite = Suite(52, frozenset({17, 18}))
    for attempt in range(_ATTEMPTS):
        agent.think(2 * MINUTE)
        agent.edit("mailer/backoff.py", str(attempt), str(attempt + 1))
        agent.run("pytest -v", suite.whole(5 * MINUTE), exit_code=suite.exit_code, seconds=5 * MINUTE)
