"""A session's phases as one track each, so that no phase is told by its colour."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from muse_exporter.model.vocabulary import Phase

LONGEST_PAUSE = 0.03
"""Of the working time. A night between two runs would otherwise fill the chart."""
RESOLUTION = 0.002


@dataclass
class Track:
    """One line of the chart: its stretches, and the time that they add up to."""

    seconds: float = 0.0
    stretches: list[tuple[float, float]] = field(default_factory=list)
    """From and to, as shares of the chart's width."""

    def add(self, left: float, right: float, seconds: float) -> None:
        self.seconds += seconds
        if self.stretches and left - self.stretches[-1][1] < RESOLUTION:
            left = self.stretches.pop()[0]
        self.stretches.append((left, max(right, left + RESOLUTION)))


@dataclass(frozen=True)
class PhaseChart:
    """The tracks of the phases that occurred, between two times."""

    start: float
    end: float
    tracks: dict[Phase, Track]
    pauses: Track
    """The times without a phase that are drawn shorter than they were."""


def build_phase_chart(changes: Sequence[tuple[float, Phase | None]], now: float) -> PhaseChart | None:
    spans = [(start, end, phase) for (start, phase), (end, _) in pairwise([*changes, (now, None)]) if end > start]
    worked = [index for index, (_, _, phase) in enumerate(spans) if phase]
    if not worked:
        return None
    spans = spans[worked[0] : worked[-1] + 1]
    longest_pause = LONGEST_PAUSE * sum(end - start for start, end, phase in spans if phase)
    widths = [end - start if phase else min(end - start, longest_pause) for start, end, phase in spans]
    whole = sum(widths)

    tracks = {phase: Track() for phase in Phase}
    pauses = Track()
    left = 0.0
    for (start, end, phase), width in zip(spans, widths, strict=True):
        right = left + width / whole
        if phase or width < end - start:
            (tracks[phase] if phase else pauses).add(left, right, end - start)
        left = right
    used = {phase: track for phase, track in tracks.items() if track.stretches}
    return PhaseChart(spans[0][0], spans[-1][1], used, pauses)
