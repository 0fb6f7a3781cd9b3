"""Writes the demo's sessions that keep working. Each writes its past, then yields the seconds until its next step."""

from collections.abc import Iterator
from itertools import count, cycle

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.demo.scripted_agent import ScriptedAgent
from muse_exporter.durations import MINUTE

TESTS_DONE_AT_FIRST = 84
SECONDS_A_TEST = 4
TIME_TO_OPEN_THE_PAGE = 15


def testing(scratch: ScratchStore) -> Iterator[float]:
    files = {
        "cart/totals.py": "ROUNDING = 'per_line'\nREVISION = 0\n",
        "cart/tax.py": "rate = 0.2\n",
        "tests/test_suite.py": "from cart import totals\n",
    }
    log, agent = scratch.open_session("clover-daphnis", "checkout", "feat/decimal-prices", files, ago=11.5 * MINUTE)
    plan = ["Find where prices are floats", "Move totals and tax to Decimal", "Run the full test suite"]
    later = ["Open the pull request"]
    log.start_run("Where do we use floats for money?")
    agent.search("float")
    agent.read("cart/totals.py", "cart/tax.py")
    log.say("In cart/totals.py and cart/tax.py.")
    log.end_run()
    log.advance(50)

    log.start_run("Move them to Decimal.")
    log.todos(plan[:1], plan[1], [plan[2], *later])
    agent.edit("cart/totals.py", "per_line", "per_order")
    quick = Suite(18, frozenset({4, 11}))
    agent.run("pytest -v -k totals", quick.whole(41), exit_code=1, seconds=41)
    agent.read("tests/test_suite.py")
    agent.edit("cart/tax.py", "0.2", "Decimal('0.2')")
    install = agent.approved("pip install py-moneyed", after=38)
    log.advance(9)
    install.exit(0, "Successfully installed py-moneyed\n")
    agent.run("pytest -v -k totals", Suite(18).whole(39), seconds=39)
    agent.commit("Compute prices as Decimal")
    log.todos(plan[:2], plan[2], later)
    agent.think()
    log.command("mypy cart", "Success: no issues found\n", seconds=24)
    agent.think(scratch.seconds_until(log, ago=TESTS_DONE_AT_FIRST * SECONDS_A_TEST))

    suite, done, pause = Suite(127, frozenset({23, 57})), TESTS_DONE_AT_FIRST, TIME_TO_OPEN_THE_PAGE
    for revision in count(1):
        began_at = log.clock.now
        tests = log.begin_command("pytest -v")
        log.clock.go_live()
        tests.spool(suite.up_to(done))
        yield pause
        for number in range(done, suite.size):
            tests.spool(suite.line(number))
            log.marker()
            yield SECONDS_A_TEST
        tests.exit(suite.exit_code, suite.whole(log.clock.now - began_at))
        yield 10
        agent.edit("cart/totals.py", f"REVISION = {revision - 1}", f"REVISION = {revision}")
        done, pause = 0, SECONDS_A_TEST


def with_subagents(scratch: ScratchStore) -> Iterator[float]:
    files = {"api/users.py": "VERSION = 1\n", "api/orders.py": "VERSION = 1\n", "docs/api.md": "# API v1\n"}
    log, agent = scratch.open_session("amber-kestrel", "gateway", "feat/api-v2", files, ago=8 * MINUTE)
    log.start_run("Move the API to version 2, one subagent for each part.")
    agent.read(*files)
    log.todos(["Split the work"], "Port the endpoints to v2", ["Merge the parts", "Run the contract tests"])
    writer_log = log.spawn_worker("docs-writer")
    ScriptedAgent(writer_log, agent.workspace).edit("docs/api.md", "v1", "v2")
    writer_log.report()

    agent.think()
    parts = {"api/users.py": log.spawn_worker("users-porter"), "api/orders.py": log.spawn_worker("orders-porter")}
    log.announce("subagent_wait").begin()
    began_at = log.clock.now
    porters = {path: ScriptedAgent(worker, agent.workspace) for path, worker in parts.items()}
    for path, porter in porters.items():
        log.clock.set(began_at)  # they work side by side
        porter.search("VERSION")
        porter.read(path)
        porter.edit(path, "1", "2")
        porter.run(f"ruff check {path}", "All checks passed!\n", seconds=3)
        porter.think()
        porter.log.command(f"make client SOURCE={path}", seconds=scratch.seconds_until(log, ago=4))

    log.clock.go_live()
    for path, porter in cycle(porters.items()):
        thought = porter.log.begin_model_call()
        yield 9
        thought.complete(**porter.usage())
        porter.open_files(path)
        check = porter.log.begin_command(f"mypy {path}")
        yield 12
        check.exit(0, "Success: no issues found\n")
