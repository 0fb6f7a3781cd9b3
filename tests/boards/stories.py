"""What the made-up sessions do. Each is a generator, and each `yield` lets one beat of real time pass."""

import json

from muse_exporter.demo.pytest_output import Suite

BEATS = 10
MILESTONES = ["read the code", "change the schema", "run the suite", "review", "open the pull request"]
CHECK_IN = """About to: drop the legacy_orders table
Why: the migration no longer reads it
Considered: renaming it first
If no: I keep it and go on"""


def _work(log, beats):
    for beat in range(beats):
        size = 9000 + 7000 * (log.sequence % 5)
        log.model_call(
            input_tokens=size, cache_read_tokens=size * 3 // 4, output_tokens=size // 9, reasoning_tokens=300
        )
        for _ in range(1 + log.sequence % 3):
            log.call("read_file", path="app.py")
        if beat % 2:
            log.call("edit_file", path="app.py", find="a", replace="b")
        else:
            log.call("search", pattern="orders")
        yield


def _asking(log, command, *, beats=1, judge=False, allowed=True):
    call = log.announce_command(command)
    approval = call.request_approval(judge=judge)
    yield from [None] * beats
    if allowed:
        approval.approve()
        call.begin().exit(0)
    else:
        approval.deny()


def runs_tests(log, workspace):
    """RUNNING at 84 / 127, with a progress record, milestones and a commit."""
    log.todos([], MILESTONES[0], MILESTONES[1:])
    yield from _work(log, 1)
    log.todos(MILESTONES[:1], MILESTONES[1], MILESTONES[2:])
    yield from _work(log, 2)
    workspace.write("app.py", "b\n", log.clock.now)
    workspace.commit("Change the schema", log.clock.now)
    log.command("git commit -am 'Change the schema'")
    yield
    log.todos(MILESTONES[:2], MILESTONES[2], MILESTONES[3:])
    record = {"workingOn": "the full test suite", "nextCheckpoint": "open the pull request", "pr": "#123"}
    workspace.write(f".muse-progress/{log.session_id}.json", json.dumps(record), log.clock.now)
    suite = Suite(127, failing=frozenset({9, 30, 31, 60}))
    tests = log.begin_command("pytest -v").spool(suite.header())
    for first in range(0, 84, 14):
        tests.spool("".join(map(suite.line, range(first, first + 14))))
        yield


def runs_tests_without_a_total(log):
    yield from _work(log, 6)
    log.begin_command("go test -v ./...").spool(
        "".join(f"=== RUN   Test{n}\n--- PASS: Test{n} (0.01s)\n" for n in range(84))
    )


def waits_for_approval(log):
    yield from _asking(log, "git push origin HEAD")
    yield from _work(log, 1)
    yield from _asking(log, "git push origin HEAD", beats=2)
    yield from _asking(log, "terraform destroy", allowed=False)
    log.announce_command("git push origin HEAD").request_approval()


def checks_in(log):
    yield from _work(log, 8)
    log.say(CHECK_IN)
    log.end_run()


def works_while_a_worker_waits(log):
    yield from _work(log, 7)
    log.spawn_worker("publisher").announce_command("npm publish").request_approval()
    yield from _work(log, 3)


def falls_silent(log):
    yield from _work(log, 3)
    log.begin_command("terraform apply")


def is_throttled(log):
    yield from _work(log, 4)
    call = log.begin_model_call()
    for _ in range(3):
        call.retry("rate_limited", delay=1)
        yield


def fails(log):
    yield from _work(log, 5)
    log.command("make", "error", exit_code=2)
    yield
    log.end_run("failed", "API error 500")


def is_cut_off(log):
    yield from _work(log, 6)
    log.begin_command("npm run build")
    yield
    log.end()


def completes(log):
    for _ in range(3):
        yield from _asking(log, "npm install", judge=True, beats=0)
        yield from _work(log, 2)
    log.raw(b"not JSON\n")
    log.record("a.type.from.the.future", {})
    log.end_run()
