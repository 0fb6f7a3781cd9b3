"""Redacts and cuts a progress record before it is stored, since a file in a workspace is read by more than us."""

from dataclasses import replace

from muse_exporter import privacy
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.progress_record import ProgressRecord


def redacted_record(raw: ProgressRecord) -> ProgressRecord:
    """A copy of the record that is fit to store."""
    return replace(
        raw,
        run_id=raw.run_id and privacy.identifier(raw.run_id),
        phase=raw.phase and privacy.for_display(raw.phase, privacy.PHASE_TEXT),
        working_on=raw.working_on and privacy.for_display(raw.working_on),
        branch=raw.branch and privacy.name(raw.branch),
        pr=raw.pr and privacy.for_display(raw.pr),
        completed_milestones=tuple(redacted_item("completedMilestones", text) for text in raw.completed_milestones),
        remaining_milestones=tuple(redacted_item("remainingMilestones", text) for text in raw.remaining_milestones),
        blockers=tuple(redacted_item("blockers", text) for text in raw.blockers),
        next_checkpoint=raw.next_checkpoint and privacy.for_display(raw.next_checkpoint),
    )


def redacted_answers(check_in: CheckIn) -> tuple[str, str, str, str]:
    """The four parts of a check-in, uncut, since a person has to judge them."""
    about_to, why, considered, if_no = map(privacy.redact, check_in.answers)
    return about_to, why, considered, if_no


def redacted_item(key: str, text: str) -> str:
    """An item of the list `key`. A blocker keeps its lines and more of its length, since it may be a check-in."""
    return privacy.for_display_lines(text) if key == "blockers" else privacy.for_display(text)
