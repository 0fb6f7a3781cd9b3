"""Works out how far each call is known to have got, and which calls a person must look into."""

from collections.abc import Mapping

from muse_exporter.durations import format_instant
from muse_exporter.model.advice import CallEvidence
from muse_exporter.model.effects import EvidenceLevel, evidence_level, was_cut_off
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import State
from muse_exporter.recovery.call_kinds import is_lost, is_unrecognised
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell.effects import is_harmless_tool
from muse_exporter.views import safe

_HOW_TO_CHECK_A_PROGRAM = (
    "Read what it does. If it reaches beyond the workspace, look there for a finished or partial run."
)


class CallReview:
    """The evidence for each of a session's calls, in order."""

    def __init__(self, timeline: Timeline, patterns: CommandPatterns, arrivals: Mapping[str, str]) -> None:
        self._arrivals = arrivals
        self._timeline = timeline
        self._patterns = patterns
        self._result_ids = {each.call_id: each.result_id for each in timeline.report.decisions}
        # Once a run has completed, the agent has dealt with what was cut off before that.
        self._dealt_with_until = max(timeline.completions, default=0.0)
        self._pairs = [(call, self._describe(call)) for call in timeline.calls]
        self.calls = tuple(evidence for _, evidence in self._pairs)

    def at_level(self, level: EvidenceLevel) -> list[CallEvidence]:
        return [call for call in self.calls if call.evidence == level]

    @property
    def unfinished(self) -> list[tuple[Call, CallEvidence]]:
        """Calls that never ran or never returned, since the last run that completed."""
        return [
            (call, evidence)
            for call, evidence in self._pairs
            if (call.began_at is None or call.outcome is None or was_cut_off(call))
            and (call.outcome is None or not self._is_dealt_with(call))
        ]

    def _is_dealt_with(self, call: Call) -> bool:
        """Whether a run has completed since. Background work outlives its run, so for it the time of its end counts."""
        if call.background and call.is_work and self._timeline.report.state is not State.COMPLETED:
            return call.ended_at is not None and call.ended_at < self._dealt_with_until
        return call.started_at <= self._dealt_with_until

    @property
    def settled(self) -> list[tuple[Call, CallEvidence]]:
        """Calls that a person or git has shown to have taken effect, which the agent never learnt."""
        return [
            (call, evidence)
            for call, evidence in self._pairs
            if (evidence.happened or evidence.confirmed_by) and not self._is_dealt_with(call)
        ]

    @property
    def last_confirmed(self) -> CallEvidence | None:
        confirmed = [
            (call.result_at or call.ended_at or call.started_at, position)
            for position, (call, evidence) in enumerate(self._pairs)
            if evidence.evidence in (EvidenceLevel.RETURNED, EvidenceLevel.EFFECT_CONFIRMED) and not is_lost(call)
        ]
        return self.calls[max(confirmed)[1]] if confirmed else None

    def _describe(self, call: Call) -> CallEvidence:
        arrival = self._arrivals.get(call.call_id)
        level = EvidenceLevel.EFFECT_CONFIRMED if arrival else evidence_level(call, self._timeline.call_answers)
        return CallEvidence(
            call_id=call.call_id,
            tool=call.tool,
            summary=call.summary if call.arguments.command else safe.whole(call.summary).replace("\n", " ", 1),
            evidence=level.value,
            outcome=call.outcome.value if call.outcome else None,
            exit_code=call.exit_code,
            asked_at=self._instant(call.asked_at),
            started_at=self._instant(call.began_at),
            result_at=self._instant(call.result_at),
            effects=tuple(dict.fromkeys(effect.kind for effect in call.effects)),
            happened=self._timeline.call_answers.get(call.call_id),
            result_id=safe.optional(safe.identifier, self._result_ids.get(call.call_id)),
            confirmed_by=arrival,
            how_to_check=self._how_to_check(call, level),
        )

    def _instant(self, moment: float | None) -> str | None:
        return format_instant(moment) if moment is not None and self._timeline.has_real_times else None

    def _how_to_check(self, call: Call, level: EvidenceLevel) -> str | None:
        if level is EvidenceLevel.EFFECT_UNKNOWN:
            return " ".join(dict.fromkeys(effect.how_to_check for effect in call.effects))
        is_settled = call.call_id in self._timeline.call_answers or self._is_dealt_with(call)
        is_harmless = call.action is Action.OTHER and is_harmless_tool(call.tool, self._patterns)
        if level is EvidenceLevel.CALLED and is_unrecognised(call) and not (is_settled or is_harmless):
            return _HOW_TO_CHECK_A_PROGRAM
        return None
