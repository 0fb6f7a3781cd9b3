"""Random but plausible sessions, for property tests."""

import random
import time

from tests.support.sessions import CHECK_IN
from tests.support.writer import SessionWriter


def random_session(store, seed, steps=25, *, with_workers=False):
    """Much fails in it, but no run does."""
    chance = random.Random(seed)
    log = SessionWriter(store, at=time.time() - 7200, seed=seed)
    log.start_run()
    in_background = []

    def approval():
        call = log.announce_command("git push")
        asked = call.request_approval(judge=chance.random() < 0.5)
        if chance.random() < 0.5:
            asked.deny()
        else:
            asked.approve()
            call.begin().exit(chance.choice((0, 1)))

    def failing_model_call():
        call = log.begin_model_call()
        call.retry()
        call.fail()

    def worker():
        child = log.spawn_worker()
        if with_workers:
            child.command("make test", "FAILED", exit_code=2)
        child.report(error_kind=chance.choice((None, "failed")))

    def next_run():
        log.end_run(chance.choice(("completed", "cancelled")))
        log.start_run()

    def crash():
        log.begin_command("./deploy.sh")
        log.resume(crashed=True)
        in_background.clear()
        log.start_run()

    def checkpoint():
        terminal = {"kind": "run", "run_id": log.run_id, "event": {"kind": "terminal", "terminal": "failed"}}
        embedded = log.envelope("runtime.session", terminal, sequence=1)
        log.run_event("context_checkpoint", records=[embedded])

    moves = [
        approval,
        failing_model_call,
        worker,
        next_run,
        crash,
        checkpoint,
        log.model_call,
        log.marker,
        lambda: log.say(chance.choice((CHECK_IN, "The run failed. État: ✗"))),
        lambda: log.command("pytest -q", "F.\n1 failed, 1 passed in 0.1s\n", exit_code=1),
        lambda: log.announce("edit_file", path="a.py").begin().fail(),
        lambda: log.ask("Go on?").answer(),
        lambda: in_background.append(log.begin_command("cargo build").background("Compiling")),
        lambda: in_background and in_background.pop().exit(101),
    ]
    for _ in range(steps):
        log.advance(chance.uniform(0.01, 30))
        chance.choice(moves)()
    return log
