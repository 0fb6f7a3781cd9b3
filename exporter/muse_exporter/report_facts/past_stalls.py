"""Finds the stalls that have ended, by judging each moment of the logs as `serve` would have."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from muse_exporter.assess.session import Observation
from muse_exporter.assess.stalls import Movement, find_stall
from muse_exporter.model.account import PastStall
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.stall import Stall
from muse_exporter.report_facts.time_spent import TimeSpent
from muse_exporter.report_facts.trail import Sample, Trail


def stalls_of(
    trails: list[Trail], observation: Observation, spent: TimeSpent, current: Stall | None
) -> tuple[PastStall, ...]:
    """Each stall once, oldest first. The main agent's trail comes first."""
    stalls: list[PastStall] = []
    for seen in (*_sightings(trails, observation, spent), *([PastStall(current, None)] if current else [])):
        if stalls and stalls[-1].stall.kind is seen.stall.kind and seen.stall.since < (stalls[-1].until or 0):
            stalls.pop()
        stalls.append(seen)
    return tuple(stalls)


def _sightings(trails: list[Trail], observation: Observation, spent: TimeSpent) -> Iterator[PastStall]:
    """Evidence from outside the logs is not kept, so none is given."""
    lane = observation.lane
    times = {each.at for trail in trails for each in trail.samples if _may_be_stalled(each, lane.stale_after)}
    for at in filter(spent.was_working, sorted(times)):
        samples = [sample for trail in trails if (sample := _as_of(trail, at, is_main=trail is trails[0]))]
        calls = sorted((call for sample in samples for call in sample.open_calls), key=lambda call: call.since)
        paces = tuple(sample.pace for sample in samples)
        log = replace(observation.log, paces=paces, open_calls=tuple(calls), run=None, is_testing=False)
        waits = any(sample.waits_for_person for sample in samples)
        if stall := find_stall(Movement(log, Evidence(), lane, None, at), waits_for_person=waits):
            yield PastStall(stall, at)


def _may_be_stalled(sample: Sample, patience: float) -> bool:
    return sample.pace.circle is not None or sample.at - sample.pace.advanced_at >= patience


def _as_of(trail: Trail, at: float, *, is_main: bool) -> Sample | None:
    """The agent's next sample, which is what the records up to then left. None for a worker yet to begin."""
    position = bisect_left(trail.samples, at, key=lambda sample: sample.at)
    sample = trail.samples[position]
    return sample if is_main or sample.pace.heartbeat_at else None
