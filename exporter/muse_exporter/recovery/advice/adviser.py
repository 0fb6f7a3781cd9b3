"""Gathers the evidence about one session and turns it into advice."""

from msgspec.structs import replace

from muse_exporter.model.advice import Advice
from muse_exporter.probes.processes import live_commands
from muse_exporter.recovery.advice.decision import decide
from muse_exporter.recovery.advice.next_steps import Guide
from muse_exporter.recovery.advice.resume_prompt import resume_prompt
from muse_exporter.recovery.checks import session
from muse_exporter.recovery.checks.call_evidence import CallReview
from muse_exporter.recovery.checks.interruption import (
    commands_at_work,
    commands_that_may_run,
    name_interruption,
    was_interrupted,
)
from muse_exporter.recovery.checks.repeated_effects import repeated_effects
from muse_exporter.recovery.checks.subagents import stale_subagents
from muse_exporter.recovery.checks.workspace import workspace_checks
from muse_exporter.recovery.workspace import checkpoints
from muse_exporter.recovery.workspace.activity import Activity
from muse_exporter.recovery.workspace.arrivals import Forge, arrivals_in
from muse_exporter.recovery.workspace.comparison import compare
from muse_exporter.recovery.workspace.neighbours import load_neighbours, other_sessions, shares_tree
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import Settings
from muse_exporter.views import local
from muse_exporter.views.recovery.advice import safe_advice


def advise(
    timeline: Timeline, settings: Settings, *, assume_stopped: bool = False, forge: Forge | None = None
) -> Advice:
    """Returns advice that is safe to show. Blocks while it reads the neighbouring sessions' logs and waits for git."""
    report, folder = timeline.report, timeline.workspace
    session_ids = {report.session_id, *(call.log_id for call in timeline.calls)}
    alive = live_commands(session_ids, list(commands_that_may_run(timeline)))
    activity = Activity(timeline, {process.call_id for process in alive if process.is_certain})
    comparison = compare(timeline, activity)
    workspace, lineage = comparison.workspace, comparison.lineage
    neighbours = load_neighbours(timeline, settings)
    if folder:
        workspace = replace(workspace, other_sessions=tuple(other_sessions(folder, neighbours, activity.opened_at)))
    in_this_tree = [other for other in neighbours if shares_tree(other, timeline)]
    review = CallReview(timeline, settings.commands, arrivals_in(timeline, activity, in_this_tree, forge))
    repeated = repeated_effects(timeline, in_this_tree)
    stale = tuple(stale_subagents(timeline, lineage))

    checks = (
        session.work_stopped(report, commands_at_work(timeline, alive), assume_stopped=assume_stopped),
        session.log_readable(timeline),
        session.effects_known(review),
        session.no_repeated_effect(repeated),
        session.programs_known(review),
        *workspace_checks(workspace, lineage),
        session.subagents_current(stale),
        session.tests_pass(timeline),
    )
    decision, reasons = decide(
        checks, cut_off=was_interrupted(report), has_base=lineage.base is not None, tests_mislead=report.tests_mislead
    )

    interruption = name_interruption(timeline, review, alive)
    guide = Guide(report, settings, interruption, review, repeated, comparison, assume_stopped)
    advice = Advice(
        session_id=report.session_id,
        session_name=report.session_name,
        state=report.state.value,
        decision=decision,
        reasons=reasons,
        next_steps=guide.steps_for(decision),
        checklist=checks,
        interruption=interruption,
        last_confirmed=review.last_confirmed,
        calls=review.calls,
        workspace=workspace,
        repeated_effects=repeated,
        stale_subagents=stale,
        side_effect_markers=checkpoints.side_effect_markers(folder) if folder else (),
        checkpoint=checkpoints.newest_checkpoint(folder, lineage) if folder else None,
        resume_prompt=resume_prompt(decision, local.report(report), review, workspace, checks),
    )
    return safe_advice(advice)
