import random
from dataclasses import replace

import pytest

from muse_exporter.model.steps import Step
from muse_exporter.outputs.otlp.encoding import encode
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import CommandPatterns, Settings
from muse_exporter.storage.read_batch import ALL_IS_NEW
from tests.support.sessions import encoded_spans, overview, spans_of
from tests.support.stories import random_session


def damage(data, chance):
    lines = data.splitlines(keepends=True)
    for _ in range(chance.randint(1, 30)):
        index = chance.randrange(len(lines))
        line = lines[index]
        position = chance.randrange(len(line) + 1)
        lines[index] = chance.choice(
            (b"", line * 2, line[:position], line[:position] + chance.randbytes(3) + line[position + 3 :], lines[0])
        )
    damaged = b"".join(lines)
    return damaged[: chance.randrange(len(damaged))]


@pytest.mark.parametrize("seed", range(25))
def test_no_silence_damage_or_cut_gives_failed(store, seed):
    log, chance = random_session(store, seed), random.Random(seed)
    whole = log.path.read_bytes()
    for _ in range(12):
        log.path.write_bytes(damage(whole, chance))
        found = overview(store)
        assert all(report.state != "FAILED" for report in found.reports)
        assert not [problem for problem in found.problems if "fault in the exporter" in problem.message]
        span_ids = [span.span_id for span in spans_of(store)]
        assert len(span_ids) == len(set(span_ids))


@pytest.mark.parametrize("seed", range(20))
def test_any_split_into_reads_gives_the_same_state_and_spans(store, seed):
    log, chance = random_session(store, seed, with_workers=True), random.Random(seed)
    rules = Rules.of(CommandPatterns(), ALL_IS_NEW, {})
    at_once = SessionLogs(str(log.path), rules)
    at_once.read_to_end()
    expected_spans = sorted(encoded_spans(store))

    unwritten = {path: path.read_bytes() for path in store.rglob("session.jsonl")}
    for path in unwritten:
        path.write_bytes(b"")
    piecemeal, steps, now = SessionLogs(str(log.path), rules), [], log.clock.now + 7200
    while unwritten or not piecemeal.is_caught_up:
        if unwritten:
            path, size = chance.choice(list(unwritten)), chance.choice((1, 7, 300, 5000))
            with path.open("ab") as file:
                file.write(unwritten[path][:size])
            unwritten[path] = unwritten[path][size:]
            unwritten = {path: rest for path, rest in unwritten.items() if rest}
        piecemeal.poll(now, chance.choice((50, 100_000)))
        news = piecemeal.take_batch()
        steps += [step for step in news.outputs if isinstance(step, Step)] if news else []

    maker = SpanMaker(Settings(), log.session_id)
    assert sorted(encode(maker.span(step)) for step in steps) == expected_spans
    assert piecemeal.problems == []
    # Markers are timed by the file, which this test has written anew.
    assert timeless(piecemeal.snapshot({})) == timeless(at_once.snapshot({}))


def timeless(snapshot):
    paces = tuple(
        pace._replace(heartbeat_at=0, printing=[at is None for at in pace.printing]) for pace in snapshot.paces
    )
    return replace(snapshot, heartbeat_at=0, active_at=0, paces=paces)
