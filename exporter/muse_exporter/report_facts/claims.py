"""What each step of a session says of where its time went."""

import math
from collections.abc import Iterator

from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait, Worker
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.report_facts.time_spent import Claim

Claimed = tuple[Claim, float, float]


class Claims:
    """Gathers the claims of steps in any order, but for a wait, which comes before its call."""

    def __init__(self, patience: float) -> None:
        self.all: list[Claimed] = []
        self._patience = patience
        self._held_up: dict[str | None, list[Wait]] = {}

    def take(self, step: Step, *, is_main: bool, alive_at: float = -math.inf) -> None:
        """Takes a closed step, or an open one that was last known to be at work at `alive_at`."""
        start, end = step.started_at, step.ended_at or math.inf
        waits = Claim.MAIN_AGENT_WAITS if is_main else Claim.WORKER_WAITS
        match step:
            case Call(began_at=float() as began_at) if step.asks_person:
                self.all.append((waits, began_at, end))
            case Call():
                self.all += self._of_call(step, end, alive_at)
            case ModelCall():
                is_brief = end - start <= self._patience
                self.all.append((Claim.MODEL_WORKS if is_brief else Claim.MODEL_CALL_OPEN, start, end))
            case Wait(person_needed_at=float() as needed_at):
                self.all.append((waits, needed_at, end))
                self._held_up.setdefault(step.call_key, []).append(step)
            case Worker():
                self.all.append((Claim.TOOL_OPEN, start, end))
            case Run():
                self.all.append((Claim.RUN_OPEN, start, end))

    def _of_call(self, call: Call, end: float, alive_at: float) -> Iterator[Claimed]:
        waits, start = self._held_up.pop(call.key, []), call.began_at
        if start is None or (call.background and call.goes_on):
            return
        yield Claim.TOOL_OPEN, start, end
        if call.action in (Action.POLL, Action.WAIT):
            return
        known_until = alive_at if call.outcome is None else start if call.outcome is Outcome.UNKNOWN else end
        for wait in waits:  # a running command may stop to ask for the network
            yield Claim.TOOL_RUNS, start, min(wait.started_at, known_until)
            start = max(start, wait.ended_at or math.inf)
        yield Claim.TOOL_RUNS, start, known_until
