"""Made-up logs with the proportions of real ones: about 1 KB a record, and most records bookkeeping."""

import random
import time
from pathlib import Path

from muse_exporter.demo.writer import SessionWriter
from muse_exporter.demo.writer.agent import AgentWriter
from muse_exporter.durations import DAY

MB = 1_000_000

_CODE = 'def total(items):\n    return sum(item["price"] for item in items)  # in cents\n'
_PYTEST = "collected 127 items\n\ntests/test_app.py " + "." * 127 + " [100%]\n\n==== 127 passed in 9.10s ====\n"
_COMMANDS = (
    "ls -la src/module_{n} && git status --short",
    "grep -rn 'handler_{n}' src | head -50",
    "sed -n '{n},+80p' src/app.py",
    "git diff --stat HEAD~{n}",
    "cd api && uv run ruff check src/module_{n}.py 2>&1 | tail -20",
    "python scripts/inspect.py --row {n}",
)
_TRACE = {
    "lanes": [{"byte_count": 6271, "lane": {"omitted_bytes": 0, "value": "system_base"}, "source": "runtime"}] * 60
}


def write_step(log: AgentWriter, chance: random.Random) -> None:
    """One model call and one tool call, with the bookkeeping that Muse puts around them."""
    for _ in range(2):
        task_id = log.new_id()
        log.run_event("task_stream_linked", task_id=task_id, execution_mode="background")
        log.task_event(task_id, "proposed", task_kind="reminder.agent.skill-reminder")
        log.task_event(task_id, "rejected", reason="skip_if_running")
    log.run_event("provider_request_options_configured", provider_option_keys=["meta.instructions", "meta.model"])
    log.run_event("model_input_trace_recorded", bounded=_TRACE)
    model = log.begin_model_call()
    log.run_event("reasoning_committed", encrypted_content=chance.randbytes(600).hex(), text="")
    log.run_event("goal_usage_attribution", record={"usage_family": "provider", "quantity": {"input_tokens": 1}})
    log.advance(chance.uniform(1, 6))
    model.complete(input_tokens=chance.randint(10_000, 150_000), output_tokens=chance.randint(50, 900))

    number, roll = chance.randrange(100_000), chance.random()
    text = _CODE * min(2000, int(chance.lognormvariate(3, 1.2)) + 1)
    if roll < 0.35:
        log.call("read_file", result=text, seconds=0.05, path=f"src/module_{number}.py")
    elif roll < 0.55:
        log.call("edit_file", result=text[:600], seconds=0.1, path="src/app.py", find=text[:300], replace=text[:400])
    elif roll < 0.6:
        log.command(f"uv run pytest -k case_{number}", _PYTEST, seconds=9)
    else:
        log.command(chance.choice(_COMMANDS).format(n=number), text, seconds=0.3)


def grow(log: SessionWriter, size: int, chance: random.Random) -> None:
    """Appends whole runs until the log has `size` bytes."""
    while log.path.stat().st_size < size:
        with log.buffered():
            log.start_run()
            for _ in range(30):
                write_step(log, chance)
            log.end_run()


def write_session(store: Path, size: int, seed: int, ago: float = 6 * DAY) -> SessionWriter:
    log = SessionWriter(store, at=time.time() - ago, seed=seed)
    grow(log, size, random.Random(seed))
    return log


def write_store(store: Path, size: int) -> list[Path]:
    """Sessions of mixed sizes, up to the largest that has been seen."""
    chance, paths, written = random.Random(0), list[Path](), 0
    while written < size:
        wanted = min(33 * MB, size - written, int(chance.lognormvariate(15, 1)))
        paths.append(write_session(store, wanted, seed=len(paths)).path)
        written += paths[-1].stat().st_size
    return paths


def write_old_sessions(store: Path, count: int) -> None:
    """Spread over a year."""
    for number in range(count):
        log = SessionWriter(store, at=time.time() - (2 + number % 365) * DAY, seed=f"old {number}", header=False)
        with log.buffered():
            log.open()
            log.start_run()
            log.command("ls")
            log.end_run()
            log.end()
        log.write_lock_file()
