"""Writes the demo's sessions that do not move: waiting, stale, failed and interrupted."""

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.durations import MINUTE

CHECK_IN = """\
About to: drop the column invoices.legacy_total on the staging database.
Why: nothing has read it since the backfill, and it blocks the new index.
Considered: keeping it until the next release, which leaves two totals that can disagree.
If no: I leave the column, and open the pull request without the index."""


def waiting(scratch: ScratchStore) -> None:
    files = {"models/invoice.py": "COLUMNS = ['total', 'legacy_total']\n"}
    log, agent = scratch.open_session("quiet-heron", "billing", "chore/drop-legacy-total", files, ago=12 * MINUTE)
    log.start_run("Remove invoices.legacy_total.")
    agent.search("legacy_total")
    agent.read("models/invoice.py")
    agent.edit("models/invoice.py", ", 'legacy_total'", "")
    agent.write("migrations/0042_drop_legacy_total.sql", "ALTER TABLE invoices DROP COLUMN legacy_total;\n")
    log.todos(["Remove the last readers", "Write the migration"], "Migrate staging", ["Open the pull request"])
    seconds = scratch.seconds_until(log, ago=7 * MINUTE)
    agent.run("pytest -v", Suite(64).whole(seconds), seconds=seconds)
    agent.think()
    log.ask(CHECK_IN, ("Drop it", "Keep it"), header="Check-in")


def stale(scratch: ScratchStore) -> None:
    files = {"indexer/shards.py": "BATCH = 100\n"}
    log, agent = scratch.open_session("slate-marten", "search", "fix/reindex-timeout", files, ago=28 * MINUTE)
    log.start_run("Find out why reindexing times out.")
    agent.read("indexer/shards.py")
    agent.run("git log --oneline -20")
    agent.edit("indexer/shards.py", "100", "5000")
    log.todos(["Find the slow path"], "Run the integration tests", ["Open the pull request"])
    agent.think()
    tests = log.begin_command("pytest -v tests/integration")
    log.advance(scratch.seconds_until(log, ago=24 * MINUTE))
    tests.spool(Suite(40).up_to(11))
    log.marker()


def failed(scratch: ScratchStore) -> None:
    files = {"package.json": '{"dependencies": {"react": "18.3.1"}}\n'}
    log, agent = scratch.open_session("copper-wren", "storefront", "chore/react-19", files, ago=46 * MINUTE)
    log.start_run("Upgrade to React 19.")
    agent.read("package.json")
    agent.edit("package.json", "18.3.1", "19.0.0")
    agent.run("npm run build", "error TS2769: No overload matches this call.\n", exit_code=2, seconds=74)
    request = log.begin_model_call()
    for _ in range(9):
        request.retry("rate_limited", delay=MINUTE)
        log.advance(MINUTE)
    request.fail()
    log.end_run("failed", "API error 429: rate limited (after 10 attempts)")


def interrupted(scratch: ScratchStore) -> None:
    files = {"VERSION": "2.3.0\n", "CHANGELOG.md": "# Changes\n"}
    log, agent = scratch.open_session("willow-finch", "payments", "release/2.4", files, ago=21 * MINUTE, alive=False)
    log.start_run("Prepare release 2.4.")
    agent.read(*files)
    agent.edit("VERSION", "2.3.0", "2.4.0")
    agent.edit("CHANGELOG.md", "# Changes\n", "# Changes\n\n## 2.4.0\n")
    agent.run("pytest -v", Suite(211).whole(188), seconds=188)
    agent.commit("Release 2.4.0")
    log.todos(["Raise the version", "Run the tests"], "Push the release branch")
    agent.approved("git push origin release/2.4", after=47)
    log.advance(2 * MINUTE)
    log.resume(crashed=True, pid=log.pid)
