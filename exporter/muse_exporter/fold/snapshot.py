"""Takes a snapshot of a session from the folds of its logs."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.family import CLOCK_SLACK, Family
from muse_exporter.fold.relays import joined
from muse_exporter.fold.test_history import standing_failures
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.effects import CallAnswers, EvidenceLevel, attempts_in, evidence_level
from muse_exporter.model.report import Blocker, Subagent
from muse_exporter.model.snapshot import LatestRun, LatestTest, ProcessExit, Snapshot, WakeUp
from muse_exporter.model.stall import Pace
from muse_exporter.model.steps import Call, Run
from muse_exporter.model.tools import GoalStatus
from muse_exporter.model.vocabulary import BlockerKind, Outcome

RealTime = Callable[[float], float]
"""Corrects a timestamp that lies in the future."""

_GOAL_STOPS = {
    GoalStatus.BLOCKED: "marked its goal as blocked",
    GoalStatus.OUT_OF_USAGE: "stopped work on its goal at the usage limit",
    GoalStatus.OUT_OF_BUDGET: "has spent its goal's budget",
}


class LogFacts(NamedTuple):
    """What the follower of the files knows, and the fold does not."""

    session_id: str
    opened_at: float
    has_real_times: bool
    tokens: Usage
    cost: Cost
    """Of every log, also those that count for tokens only."""
    real: RealTime


def take_snapshot(family: Family, logs: LogFacts, answers: CallAnswers) -> Snapshot:
    """Combines the main agent's fold with its workers', and shares no mutable value with them."""
    main, agents, real = family.main, family.relevant, logs.real
    facts, run = main.facts, main.turns.standing
    present = [agent for agent in agents if not family.is_cut_off(agent)]
    at_work = [agent for agent in agents if family.is_at_work(agent)]
    in_progress = sorted((each for agent in present for each in agent.calls), key=lambda each: each.call.started_at)
    running = [each.call for agent in at_work for each in agent.calls if each.call.began_at and each.call.is_work]
    heartbeat_at = max(agent.heartbeat_at for agent in agents) or None
    interruption = _interruption(family, heartbeat_at or 0, work_open=bool(at_work))
    effects = _effect_calls(family)
    phases = [agent.totals.phase for agent in (main, *at_work) if agent.totals.phase]
    heads = [head for head in (facts.heads[-1] if facts.heads else None, main.totals.commit) if head]
    active_at = max(heartbeat_at or 0, facts.opened_at, interruption.noticed_at if interruption else 0)

    def newest(times: Iterator[float | None]) -> float | None:
        return max((real(at) for at in times if at is not None), default=None)

    return Snapshot(
        session_id=logs.session_id,
        name=facts.name or None,
        workspace=facts.workspace,
        model=facts.model or None,
        muse_version=facts.muse_version or None,
        pid=facts.pid,
        tmux_pane=facts.tmux_pane or None,
        branch=facts.branch or None,
        base_sha=facts.base_sha or None,
        head=max(heads, default=None),
        pr=next((agent.totals.pull_request for agent in agents if agent.totals.pull_request), None),
        opened_at=real(logs.opened_at),
        has_real_times=logs.has_real_times,
        run=_latest_run(run, main.turns.asked_at, real) if run else None,
        work_open=bool(at_work),
        lone_wake_up=_wake_up(main, real) if at_work == [main] and main.is_only_waking else None,
        open_workers=sum(1 for agent in present for _ in agent.workers),
        open_workflows=sum(len(agent.workers.workflows) for agent in present),
        worker_ids=tuple(agent.calls.log_id for agent in at_work if agent is not main),
        interruption=interruption,
        has_stopped_work=main.stops.cut_off_by_exit(main.alive_at),
        quit_at=main.turns.quit_at and real(main.turns.quit_at),
        heartbeat_at=heartbeat_at,
        moves=family.finished.moves + sum(agent.moves for agent in agents),
        active_at=real(active_at or logs.opened_at),
        material_change_at=newest(agent.totals.material_change_at for agent in agents),
        wrote_at=newest(agent.totals.wrote_at for agent in agents),
        open_calls=tuple(each.describe() for each in in_progress),
        is_waiting_for_model=any(agent.models.by_task for agent in at_work),
        retry=next((agent.models.retry for agent in at_work if agent.models.retry), None),
        blockers=tuple(_blockers(main, at_work, real)),
        hands_over=main.hands_over,
        ends_with_question=main.closing.ends_with_question,
        spent_quota=main.spent_quota,
        last_call_at=real(max(agent.totals.last_call_at for agent in agents)),
        phase=max(phases)[1] if phases else None,
        is_testing=any(call.command and call.command.runs_tests for call in running),
        test=_latest_test(agents, real),
        edited_at=newest(agent.test_history.edited_at for agent in agents),
        standing_failures=standing_failures([agent.test_history for agent in agents]),
        paces=joined({agent: _pace(agent, real, at_work=agent in at_work) for agent in agents}),
        todos=main.todos,
        declaration=main.totals.declaration,
        tool_calls=_tool_calls(family, open_calls=len(in_progress)),
        tokens=logs.tokens,
        cost=logs.cost,
        effects=tuple(attempt for call in effects for attempt in attempts_in(call, answers)),
        unconfirmed_effects={
            call.call_id: call.label
            for call in effects
            if evidence_level(call, answers) is EvidenceLevel.EFFECT_UNKNOWN
        },
    )


def _latest_run(run: Run, asked_at: float, real: RealTime) -> LatestRun:
    return LatestRun(
        run.run_id, real(asked_at), run.ended_at and real(run.ended_at), run.outcome, run.verdict, run.reason
    )


def _pace(agent: AgentFold, real: RealTime, *, at_work: bool) -> Pace:
    return agent.pace.describe(agent.calls, real, agent.heartbeat_at, at_work=at_work, waits=bool(agent.workers))


def _wake_up(agent: AgentFold, real: RealTime) -> WakeUp | None:
    run = agent.turns.idle
    return WakeUp(real(run.started_at), real(agent.turns.idle_active_at)) if run else None


def _interruption(family: Family, heartbeat_at: float, *, work_open: bool) -> ProcessExit | None:
    """A loss, or an unknown verdict, that interrupted the session; None if work has moved since."""
    run, loss = family.main.turns.standing, family.main.interruption
    if loss is None and run is not None and run.ended_at is not None:
        loss = next((each for each in family.losses_of_workers() if each.noticed_at >= run.ended_at), None)
    if loss is None and run is not None and run.outcome is Outcome.UNKNOWN and run.ended_at is not None:
        loss = ProcessExit(run.ended_at, run.ended_at, crashed=False)
    has_moved = loss is not None and work_open and heartbeat_at > loss.noticed_at + CLOCK_SLACK
    return None if has_moved else loss


def _blockers(main: AgentFold, at_work: list[AgentFold], real: RealTime) -> Iterator[Blocker]:
    for agent in dict.fromkeys((main, *at_work)):
        background = {each.call.key for each in agent.calls if each.call.background}
        who = Subagent(agent.worker.subagent_id, agent.worker.role) if agent.worker else None
        for wait in agent.waits:
            if wait.person_needed_at is not None:
                stops = agent is main and wait.call_key not in background
                since = real(wait.person_needed_at)
                yield Blocker(wait.kind, since, wait.summary, wait.program, wait.check_in, stops, who)
        if agent.totals.goal_stopped is not None:
            since, why = agent.totals.goal_stopped
            summary = f"{'The agent' if agent is main else 'A subagent'} {_GOAL_STOPS[why]}."
            yield Blocker(BlockerKind.DECLARED, real(since), summary, "goal", agent.check_in, agent is main, who)
    if main.closing_check_in is not None:
        since, check_in = main.closing_check_in
        yield Blocker(BlockerKind.QUESTION, real(since), check_in.about_to, "check-in", check_in)
    elif (message := main.closing.hand_over) and message.asks:
        yield Blocker(BlockerKind.QUESTION, real(message.at), message.asks, "question")


def _latest_test(agents: list[AgentFold], real: RealTime) -> LatestTest | None:
    tests = (agent.totals.latest_test for agent in agents if agent.totals.latest_test)
    latest = max(tests, key=lambda each: each.call.began_at or 0, default=None)
    if latest is None:
        return None
    call = latest.call
    ended_at, counts_at = (at and real(at) for at in (call.ended_at, latest.tests_at))
    return LatestTest(real(call.began_at or call.started_at), ended_at, call.tests, counts_at)


def _tool_calls(family: Family, open_calls: int) -> dict[str, int]:
    outcomes: Counter[str] = Counter(dict.fromkeys(Outcome, 0))
    outcomes.update(family.finished.outcomes)
    for agent in family.relevant:
        outcomes.update(agent.totals.outcomes)
    abandoned = family.abandoned_steps(process_gone=False)
    outcomes.update(step.outcome or Outcome.UNKNOWN for step in abandoned if isinstance(step, Call))
    return {**{str(outcome): count for outcome, count in outcomes.items()}, "open": open_calls}


def _effect_calls(family: Family) -> list[Call]:
    calls = [call for agent in family.relevant for call in agent.totals.effects]
    calls += [each.call for agent in family.relevant if not family.is_cut_off(agent) for each in agent.calls]
    calls += [step for step in family.abandoned_steps(process_gone=False) if isinstance(step, Call)]
    return [call for call in calls if call.effects and call.began_at is not None]
