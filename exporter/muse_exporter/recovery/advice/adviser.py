"""Gathers the evidence about one session and turns it into advice."""

from msgspec.structs import replace

from muse_exporter.model.advice import Advice
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.recovery.advice.decision import decide
from muse_exporter.recovery.advice.next_steps import Guide
from muse_exporter.recovery.advice.resume_prompt import resume_prompt
from muse_exporter.recovery.checks import session as checklist
from muse_exporter.recovery.checks.call_evidence import Ladder
from muse_exporter.recovery.checks.interruption import commands_at_work, name_interruption, was_interrupted
from muse_exporter.recovery.checks.repeated_effects import repeated_effects
from muse_exporter.recovery.checks.workspace import workspace_checks
from muse_exporter.recovery.workspace import checkpoints as notes
from muse_exporter.recovery.workspace.activity import Activity
from muse_exporter.recovery.workspace.changed_files import working_tree_of
from muse_exporter.recovery.workspace.comparison import compare
from muse_exporter.recovery.workspace.other_writers import other_sessions, stale_subagents
from muse_exporter.sessions.reading import load_timelines
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings.model import Settings


def advise(timeline: Timeline, settings: Settings, *, assume_stopped: bool = False) -> Advice:
    """Blocks while it reads the neighbouring sessions' logs and waits for git."""
    report, folder = timeline.report, timeline.workspace
    session_ids = {report.session_id, *(call.log_id for call in timeline.calls)}
    alive = ProcessProbe(settings.host).commands_of(session_ids)
    ladder = Ladder(timeline, settings.commands)
    comparison = compare(timeline, Activity(timeline, {process.call_id for process in alive}))
    workspace, lineage = comparison.workspace, comparison.lineage
    neighbours = _neighbours(timeline, settings)
    if folder:
        workspace = replace(workspace, other_sessions=other_sessions(timeline, folder, neighbours))
    repeated = repeated_effects(timeline, [other for other in neighbours if _shares_tree(other, timeline)])
    stale = stale_subagents(timeline, lineage)

    checks = (
        checklist.work_stopped(report, commands_at_work(timeline, alive), assume_stopped=assume_stopped),
        checklist.log_readable(timeline),
        checklist.effects_known(ladder),
        checklist.no_repeated_effect(repeated),
        checklist.programs_known(ladder),
        *workspace_checks(workspace, lineage),
        checklist.subagents_current(stale),
        checklist.tests_pass(timeline),
    )
    decision, reasons = decide(checks, cut_off=was_interrupted(report), has_base=lineage.base is not None)

    interruption = name_interruption(timeline, ladder, alive)
    return Advice(
        session_id=report.session_id,
        session_name=report.session_name,
        state=report.state.value,
        decision=decision,
        reasons=reasons,
        next_steps=Guide(report, settings, interruption, ladder, repeated, comparison).steps_for(decision),
        checklist=checks,
        interruption=interruption,
        last_confirmed=ladder.last_confirmed,
        calls=ladder.calls,
        workspace=workspace,
        repeated_effects=repeated,
        stale_subagents=stale,
        side_effect_markers=notes.side_effect_markers(folder) if folder else (),
        checkpoint=notes.newest_checkpoint(folder, lineage) if folder else None,
        resume_prompt=resume_prompt(decision, report, ladder, workspace, checks),
    )


def _neighbours(timeline: Timeline, settings: Settings) -> list[Timeline]:
    """The other sessions in its workspace, back to those that the alerts still covered when it opened."""
    if timeline.workspace is None:
        return []
    found = load_timelines(settings, workspace=timeline.workspace, since=(timeline.opened_at or 0.0) - settings.retain)
    return [other for other in found if other.report.session_id != timeline.report.session_id]


def _shares_tree(other: Timeline, timeline: Timeline) -> bool:
    """A session in the home folder, or in a repository inside this one, pushes something else."""
    trees = [working_tree_of(folder) or folder for folder in (other.workspace, timeline.workspace) if folder]
    return trees[0] == trees[-1]
