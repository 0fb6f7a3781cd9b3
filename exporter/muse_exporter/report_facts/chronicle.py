"""One session's logs read from the start, and summed up in an account."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from muse_exporter.assess.session import Observation
from muse_exporter.fold.agent import AgentFold
from muse_exporter.model.account import Account, Approvals, Ending, Spending, summed_approvals
from muse_exporter.model.effects import CallAnswers
from muse_exporter.model.events import Event
from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Call, Run, Step, TokenCost, Wait
from muse_exporter.model.vocabulary import BlockerKind, Liveness, State
from muse_exporter.report_facts.claims import Claimed, Claims
from muse_exporter.report_facts.deeds import Deeds
from muse_exporter.report_facts.past_stalls import stalls_of
from muse_exporter.report_facts.time_spent import Claim, TimeSpent, gaps_between
from muse_exporter.report_facts.trail import Trail
from muse_exporter.sessions.decisions import with_logged_decisions
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SLICE_BYTES, SessionLogs
from muse_exporter.storage.read_batch import ResumePoint
from muse_exporter.storage.records import Mark


class Chronicle(SessionLogs):
    """Logs that keep what happened from `since` to `now`. `patience` is the shortest `stale_after` of any lane."""

    def __init__(self, path: str, rules: Rules, since: float, now: float, patience: float) -> None:
        self._since, self._now, self._patience = since, now, patience
        # The marks keep a child's tokens from counting again when its parent claims it late.
        resume_point = ResumePoint(-math.inf, lambda log: self._marks.get(log))
        super().__init__(path, rules._replace(resume_point=resume_point, watch=self._watch))

    def _start_over(self) -> None:
        self._marks: dict[str, Mark] = {}
        self._trails: dict[AgentFold, Trail] = {}
        self._claims, self._deeds = Claims(self._patience), Deeds(self._since)
        self._by_model: dict[str, Spending] = {}
        self._endings: dict[str, Ending] = {}
        self._waits: list[Wait] = []
        self._last_step_at = 0.0
        self.take_batch()
        super()._start_over()

    def _watch(self, agent: AgentFold, event: Event) -> None:
        (self._trails.get(agent) or self._trail_of(agent)).look(event)

    def _trail_of(self, agent: AgentFold) -> Trail:
        return self._trails.setdefault(agent, Trail(agent, self._since, self._patience))

    def poll(self, now: float, limit: int = SLICE_BYTES) -> bool:
        changed = super().poll(now, limit)
        if batch := self.take_batch():
            self._marks |= batch.marks
            for output in batch.outputs:
                if isinstance(output, Step):
                    self._take(output)
                elif isinstance(output, TokenCost) and output.at >= self._since:
                    model, spent = output.model or "unknown", Spending(output.usage, output.cost)
                    self._by_model[model] = spent.plus(self._by_model.get(model, Spending()))
        return changed

    def _take(self, step: Step, alive_at: float = -math.inf) -> None:
        main = self.family.main
        if isinstance(step, Call) and step.began_at is not None:
            self._deeds.take(step, main.facts.workspace, self._now)
        if (step.ended_at or math.inf) < self._since:
            return
        self._last_step_at = max(self._last_step_at, step.ended_at or 0)
        is_main = not any(step.key.startswith(f"{each.key}/") for each in main.workers.by_child.values())
        self._claims.take(step, is_main=is_main, alive_at=alive_at)
        if isinstance(step, Wait):
            self._waits.append(step)
        elif isinstance(step, Run) and step.outcome and step.ended_at and not step.is_idle:
            self._endings[step.key] = Ending(step.ended_at, step.outcome, step.reason)

    def account(self, observation: Observation, report: SessionReport, answers: CallAnswers) -> Account:
        """Sums up what has been read. Call it once, at the end."""
        family, deeds = self.family, self._deeds
        is_gone = report.process.liveness is Liveness.GONE
        for step in family.abandoned_steps(process_gone=is_gone):
            self._take(step)
        for step in () if is_gone else family.open_steps():
            self._take(step, report.last_heartbeat_at or 0)
        if (run := family.main.runs.latest) and run.ended_at:  # it may have gone on after a first ending
            self._take(run)
        decisions = with_logged_decisions(report.decisions, self._waits)
        account = Account(
            report=report,
            endings=tuple(self._endings.values()),
            files_changed=tuple(sorted(deeds.files)),
            editing_commands=deeds.editing_commands,
            commits=deeds.commits,
            effects=tuple(deeds.effects(answers, report.decisions)),
            test_results=deeds.test_results(family.main.facts.heads),
            decisions=tuple(each for each in decisions if each.at >= self._since),
            judged=Counter(wait.decision or "" for wait in self._waits if wait.decided_by == "judge"),
            by_model=self._by_model,
        )
        return self._timed(account, observation) if self.has_real_times else account

    def _timed(self, account: Account, observation: Observation) -> Account:
        report, now = account.report, self._now
        trails = list(map(self._trail_of, self.family.agents))
        for agent, trail in zip(self.family.agents, trails, strict=True):
            trail.finish(at_work=self.family.is_at_work(agent))
        goes_on = report.work_open or report.state is State.BLOCKED
        end = now if goes_on else min(now, max(report.active_at, self._last_step_at))
        span = min(max(observation.log.opened_at, self._since), end), end
        beats = [spell for trail in trails for spell in trail.spells]
        beats.append((report.last_heartbeat_at or 0, report.last_heartbeat_at or 0) if beats else (span[0], span[0]))
        silences = gaps_between(beats, observation.lane.stale_after, now)
        spent = TimeSpent((*self._claims.all, *self._stops(report, trails)), silences, span)
        return replace(
            account,
            span=span,
            seconds=spent.seconds,
            stalls=stalls_of(trails, observation, spent, report.stall),
            slowest=self._deeds.slowest,
            approvals=tuple(summed_approvals(self._approvals())),
        )

    def _stops(self, report: SessionReport, trails: list[Trail]) -> Iterator[Claimed]:
        """The waits and silences that are no step."""
        for trail in trails:
            waits = Claim.MAIN_AGENT_WAITS if trail is trails[0] else Claim.WORKER_WAITS
            yield from ((waits, start, end) for start, end in trail.hand_overs.items())
        for blocker in report.blockers if report.state in (State.BLOCKED, State.RUNNING) else ():
            yield Claim.MAIN_AGENT_WAITS if blocker.stops_main_agent else Claim.WORKER_WAITS, blocker.since, math.inf
        for loss in (*self.family.main.losses, *self.family.losses_of_workers()):
            yield Claim.NO_SIGN, loss.last_alive_at, loss.noticed_at
        if report.state is State.STALE_UNKNOWN:
            yield Claim.NO_SIGN, report.last_sign_at, math.inf

    def _approvals(self) -> Iterator[Approvals]:
        for wait in self._waits:
            if wait.kind is BlockerKind.APPROVAL and wait.person_needed_at is not None:
                seconds = max(0.0, (wait.ended_at or self._now) - max(wait.person_needed_at, self._since))
                yield Approvals(
                    wait.program, seconds, 1, int(wait.decision == "approved"), int(wait.decision == "denied")
                )
