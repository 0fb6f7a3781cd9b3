"""Joins the paces of agents that take turns, so that a loop shows although each turn goes to a new worker."""

from collections.abc import Iterator

from muse_exporter.fold.agent import AgentFold
from muse_exporter.model.stall import Circle, Pace

_COMPARED_WORKERS = 8
_LATEST_WORKERS = 64


def joined(paces: dict[AgentFold, Pace]) -> tuple[Pace, ...]:
    """Takes each agent's own pace: the main agent's first, then the workers' as they were spawned."""
    main, *workers = paces
    joint = dict(paces)
    for worker in _repeaters(workers[-_LATEST_WORKERS:]):
        joint[worker] = joint[worker]._replace(advanced_at=0.0)
    if workers and (circle := _joint_circle(paces)):
        relay = [each for each in workers if _took_a_turn(each, paces[each], circle)]
        if any((each.test_history.edited_at or 0) > circle.since for each in relay):
            circle = circle._replace(with_edits=True, investigated_for=0.0)
        for agent in (main, *relay) if relay else ():
            joint[agent] = joint[agent]._replace(circle=circle)
    return tuple(joint.values())


def _repeaters(workers: list[AgentFold]) -> Iterator[AgentFold]:
    """The workers that have only done what one shortly before them did."""
    for index, worker in enumerate(workers):
        earlier = workers[max(index - _COMPARED_WORKERS, 0) : index]
        if worker.pace.loop is None and any(worker.pace.only_repeats(each.pace) for each in earlier):
            yield worker


def _joint_circle(paces: dict[AgentFold, Pace]) -> Circle | None:
    """The latest test failure, traced back through every agent whose runs ended on it."""
    main_pace = next(iter(paces.values()))
    testers = sorted(paces, key=lambda agent: agent.pace.circles.tested_at, reverse=True)
    joint = paces[testers[0]].circle
    for agent in testers[1:]:
        circle = paces[agent].circle
        if not (joint and circle) or circle.failure != joint.failure or circle.last_at < main_pace.afresh_at:
            break
        joint = joint._replace(
            since=min(joint.since, circle.since),
            runs=joint.runs + circle.runs,
            investigated_for=joint.investigated_for + circle.investigated_for,
        )
    if joint and not joint.with_edits and main_pace.circle is None and testers[0].worker:
        # Workers that each run the tests and change nothing are reviewing.
        has_edited = any((agent.test_history.edited_at or 0) > joint.since for agent in paces)
        return joint._replace(with_edits=True) if has_edited else None
    return joint


def _took_a_turn(agent: AgentFold, pace: Pace, circle: Circle) -> bool:
    """Whether a worker was spawned within the circle, and does not work on beside it."""
    started_at = agent.worker.started_at if agent.worker else 0.0
    shares_it = pace.circle is not None and pace.circle.failure == circle.failure
    return started_at > circle.since and (shares_it or not pace.is_at_work or started_at > circle.last_at)
