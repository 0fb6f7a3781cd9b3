"""Judges whether running work has stalled, by the lane's times."""

from datetime import datetime
from typing import NamedTuple

from muse_exporter.durations import DAY, format_age
from muse_exporter.model.ci import WAITING_PROGRAMS, is_pending
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.stall import Pace, Stall, StallKind
from muse_exporter.settings import Lane

_TIMES = 5
"""How often a call or a failure must come before it is a pattern."""


class Movement(NamedTuple):
    """What a session's logs and evidence show of its work, at one moment."""

    log: Snapshot
    evidence: Evidence
    lane: Lane
    tests_moved_at: float | None
    now: float


def last_advance(movement: Movement) -> float | None:
    """When a call was last unlike the recent ones, an awaited command printed, or its count of tests moved."""
    log, evidence = movement.log, movement.evidence
    times: list[float | None] = [pace.advanced_at for pace in log.paces if log.has_real_times]
    times.append(log.run.started_at if log.run and log.has_real_times else None)
    times += (record.material_change_at for record in evidence.records)
    if awaiting := [pace for pace in log.paces if pace.awaited_command]:
        spooled = evidence.output.printing
        times.append(spooled.at if spooled else None)
        if spooled is None or spooled.at == evidence.output.written_at:  # or else the spool shows that the lines repeat
            times += (pace.printing.at for pace in awaiting)
        times.append(movement.tests_moved_at if log.is_testing else None)
    return min(max(filter(None, times), default=0), movement.now) or None


def find_stall(movement: Movement, *, waits_for_person: bool) -> Stall | None:
    """The stall of a running session. While a person is awaited, going over the same ground is their doing."""
    paces = [pace for pace in movement.log.paces if pace.is_at_work and movement.log.has_real_times]
    circling = [(pace, stall) for pace in paces if (stall := _circling(movement, pace))]
    stalls = [stall for pace, stall in circling if pace.circle and pace.circle.with_edits]
    if not waits_for_person:
        stalls += filter(None, (_looping(movement, pace) for pace in reversed(paces)))  # a worker's tells more
    stalls += (stall for _, stall in circling)
    return next(iter(stalls), None) or (_overrun(movement) if paces else None)


def _circling(movement: Movement, pace: Pace) -> Stall | None:
    circle, now, patience = pace.circle, movement.now, movement.lane.stale_after
    if circle is None or circle.runs < _TIMES:
        return None
    since = max(circle.since, movement.log.paces[0].afresh_at)
    lasted, usual_gap = circle.last_at - since - circle.investigated_for, (circle.last_at - since) / (circle.runs - 1)
    idle = now - circle.last_at
    if lasted < patience or lasted + idle < 2 * patience or idle > max(patience, 2 * usual_gap):
        return None
    others = (
        each for each in movement.log.paces if each is not pace and (each.circle is None or each.circle.runs < _TIMES)
    )
    if any(now - each.advanced_at < patience for each in others):
        return None
    when = f"in {circle.runs} runs since {_clock(since, now)}"
    if circle.failed == 0:
        subject = f"`{circle.program}`"
        summary, gist = f"{subject} has failed in the same way {when}", f"{subject} keeps failing in the same way"
    elif circle.failed == 1:
        subject = f"the same {circle.unit.removesuffix('s')}"
        summary, gist = f"{subject} has failed {when}", f"{subject} keeps failing"
    else:
        subject = f"the same {circle.failed} {circle.unit}"
        summary, gist = f"{subject} have failed {when}", f"{subject} keep failing"
    return _stall(StallKind.CIRCLING, since, summary, gist, circle.program, movement, pace)


def _looping(movement: Movement, pace: Pace) -> Stall | None:
    """An agent that waits on other work is judged by that work's signs, and any other by its own repeats."""
    loop, now, patience = pace.loop, movement.now, movement.lane.stale_after
    since = last_advance(movement) or now
    if loop is None or now - since < patience or now - loop.last_at > patience:
        return None
    awaits_ci = loop.only_polls and any(call.waits_for_ci for call in movement.log.open_calls)
    if is_pending(movement.evidence.ci) and (awaits_ci or loop.program in WAITING_PROGRAMS):
        return None
    if loop.only_polls and (pace.awaited_command or pace.has_workers):
        return _waiting(movement, pace, since)
    if loop.times < _TIMES or loop.last_at - since < patience / 2:
        return None
    when, program = f"{loop.times} times since {_clock(since, now)}", f"`{loop.program}`"
    if loop.distinct_calls > 1:
        subject = f"the same {loop.distinct_calls} calls, among them {program},"
        summary, gist = f"{subject} have given the same results {when}", f"{subject} keep giving the same results"
    elif loop.fails:
        summary, gist = f"{program} has failed in the same way {when}", f"{program} keeps failing in the same way"
    else:
        summary, gist = f"{program} has given the same result {when}", f"{program} keeps giving the same result"
    return _stall(StallKind.REPEATING, since, summary, gist, loop.program, movement, pace)


def _waiting(movement: Movement, pace: Pace, advanced_at: float) -> Stall | None:
    signs = [advanced_at, movement.evidence.process.cpu_active_at or 0]
    if pace.has_workers:
        signs += (each.heartbeat_at for each in movement.log.paces[1:] if each is not pace)
        signs += (record.heartbeat_at for record in movement.evidence.worker_progress)
    since = max(signs)
    if movement.now - since < movement.lane.stale_after:
        return None
    awaited = f"`{pace.awaited_command}`" if pace.awaited_command else "a subagent"
    gist = f"only polling {awaited}, which gives no sign"
    summary = f"only polling {awaited}, which has given no sign since {_clock(since, movement.now)}"
    return _stall(StallKind.WAITING, since, summary, gist, pace.awaited_command or "", movement, pace)


def _overrun(movement: Movement) -> Stall | None:
    """Past its deadline, output excuses a command only if it can be read and is new."""
    log, evidence, lane, tests_moved_at, now = movement
    call = next((call for call in log.open_calls if call.is_awaited_command), None)
    if call is None or now - call.since <= lane.command_deadline:
        return None
    printed = (each.news_at for each in (*(pace.printing for pace in log.paces), evidence.output.printing) if each)
    advances = (*(pace.advanced_at for pace in log.paces), *printed, tests_moved_at)
    if any(at is not None and now - at < min(lane.stale_after, lane.command_deadline) for at in advances):
        return None
    deadline = f"past its deadline of {format_age(lane.command_deadline)}"
    summary = f"`{call.label}` has been running since {_clock(call.since, now)}, {deadline}"
    return Stall(StallKind.OVERRUN, call.since, summary, f"`{call.label}` is running {deadline}", call.label)


def _stall(
    kind: StallKind, since: float, summary: str, gist: str, program: str, movement: Movement, pace: Pace
) -> Stall:
    where = "" if pace is movement.log.paces[0] else "in a subagent, "
    return Stall(kind, since, where + summary, where + gist, program)


def _clock(at: float, now: float) -> str:
    """The time of day on this machine, with the date once that is in doubt."""
    return datetime.fromtimestamp(at).astimezone().strftime("%H:%M" if now - at < DAY else "%Y-%m-%d %H:%M")
