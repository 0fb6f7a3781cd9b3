"""What an agent or a job declares about its own work."""

from dataclasses import dataclass

from muse_exporter.model.vocabulary import State, TestCounts

PROGRESS_FOLDER = ".muse-progress"
"""Where a workspace keeps its records."""


@dataclass(frozen=True, slots=True)
class ProgressRecord:
    """What an agent or job declared. Its text is raw."""

    heartbeat_at: float
    run_id: str | None = None
    state: State | None = None
    phase: str | None = None
    phase_at: float | None = None
    """When `phase` and `working_on` were declared: a later beat that omits them does not renew them."""
    working_on: str | None = None
    started_at: float | None = None
    material_change_at: float | None = None
    branch: str | None = None
    base_sha: str | None = None
    head_sha: str | None = None
    pr: str | None = None
    completed_milestones: tuple[str, ...] = ()
    remaining_milestones: tuple[str, ...] = ()
    blockers: tuple[str, ...] = ()
    blocked_since: float | None = None
    was_found_blocked: bool = False
    """It gives no such time and was blocked when first read, so another reader may date its blockers otherwise."""
    blockers_at: float | None = None
    """When the blockers or BLOCKED were last declared."""
    tests: TestCounts | None = None
    tests_at: float | None = None
    """When `tests` last changed."""
    next_checkpoint: str | None = None
