"""The prompt that tells the agent what is done, what is not and what it must not repeat."""

import re
from collections.abc import Iterable, Iterator, Sequence

from muse_exporter.model.advice import Check, Item, Recommendation, Workspace
from muse_exporter.model.effects import EvidenceLevel
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.recovery.advice.decision import warns
from muse_exporter.recovery.checks.call_evidence import CallReview
from muse_exporter.views import safe
from muse_exporter.views.local import ShownReport
from muse_exporter.views.quoting import code, file_listing

_MOST_LINES = 100
_MOST_FILES = 200
_UNSETTLED = "This task was interrupted, and it is not yet safe to go on. Change nothing until a person says so."
_OPENINGS = {
    Recommendation.WAIT: _UNSETTLED,
    Recommendation.STOP: _UNSETTLED,
    Recommendation.REBUILD: (
        "This is a fresh checkout, without the uncommitted work of an earlier attempt at this task."
    ),
    Recommendation.ROLL_BACK: "This task was cut off with failing tests, and its changes were rolled back. Try again.",
    Recommendation.CONTINUE: "Go on with the task from where it stopped. Do not start over.",
}
_CLAUSE_BREAK = re.compile(r"(?:[,;&+]|\b(?:and|then)\b)", re.IGNORECASE)
_VERBS = {
    **dict.fromkeys(("publish", "release"), "publish|release|(?:cut|create) (?:the |a )?release"),
    "deploy": "deploy|roll out",
    "message": "send|post|notify|announce|comment",
    "migration": "migrate|(?:apply )?(?:the )?migrations?",
    "pull_request": "(?:open|create) (?:the |a )?(?:pull request|PR)",
}
"""How a milestone asks for each kind of effect, where the kind's name is not enough."""
_WARNINGS = (Item.NO_LEFTOVERS, Item.NO_REPEATED_COMMIT, Item.SUBAGENTS_CURRENT, Item.TESTS_PASS)


def resume_prompt(
    decision: Recommendation, report: ShownReport, review: CallReview, workspace: Workspace, checklist: Iterable[Check]
) -> str:
    starts_again = decision in (Recommendation.REBUILD, Recommendation.ROLL_BACK)
    warnings = [
        check.detail
        for check in checklist
        if check.name in _WARNINGS and warns(check, tests_mislead=report.tests_mislead)
    ]
    if workspace.pre_existing and decision is not Recommendation.REBUILD:
        warnings.append(f"Leave alone what was changed before you began: {file_listing(workspace.pre_existing, 20)}.")
    overtaken = _overtaken_milestones(report.remaining_milestones, review)
    finished = [milestone for milestone in overtaken if len(_CLAUSE_BREAK.split(milestone)) == 1]
    warnings += (
        f'Of "{milestone}", {code(command)} is done: do only the rest.'
        for milestone, command in overtaken.items()
        if milestone not in finished
    )
    remaining = [milestone for milestone in report.remaining_milestones if milestone not in overtaken]
    sections = {
        "The earlier attempt had" if starts_again else "Done": [*_done(report, review, workspace), *finished],
        "Not done": [*remaining, *_not_done(review, workspace)],
        "Do not repeat": _not_to_repeat(review),
        "Take care": warnings,
    }
    paragraphs = [_section(title, list(dict.fromkeys(lines))) for title, lines in sections.items()]
    closing = "Read `git status` and `git diff` before you change anything."
    return "\n\n".join([_OPENINGS[decision], *filter(None, paragraphs), closing])


def _section(title: str, lines: list[str]) -> str:
    if len(lines) > _MOST_LINES:
        lines = [f"{len(lines) - _MOST_LINES} earlier ones, and:", *lines[-_MOST_LINES:]]
    return "\n- ".join([f"{title}:", *lines]) if lines else ""


def _overtaken_milestones(remaining: Sequence[str], review: CallReview) -> dict[str, str]:
    """Pairs each effect that the agent never saw succeed with the first open milestone that asks for it by its verb."""
    overtaken: dict[str, str] = {}
    for call, evidence in review.settled:
        for effect in call.effects:
            verbs = _VERBS.get(effect.kind, re.escape(effect.kind))
            asks = re.compile(rf"\W*(?:\d+\W+)?(?:run\W+)?(?:{verbs}|{re.escape(effect.program)})\b", re.IGNORECASE)
            asking = (each for each in remaining if any(map(asks.match, _CLAUSE_BREAK.split(each))))
            if milestone := next(asking, None):
                overtaken[milestone] = evidence.summary
    return overtaken


def _done(report: ShownReport, review: CallReview, workspace: Workspace) -> Iterator[str]:
    yield from report.completed_milestones
    yield from (f"Committed {safe.line(commit)}" for commit in workspace.commits)
    if workspace.matches:
        yield f"Edited {file_listing(workspace.matches, _MOST_FILES)}"
    by_cause: dict[str, list[str]] = {}
    for change in workspace.explained:
        by_cause.setdefault(change.cause, []).append(change.path)
    yield from (
        f"Changed by {safe.line(cause)}: {file_listing(paths, _MOST_FILES)}" for cause, paths in by_cause.items()
    )
    yield from (f"Ran {code(evidence.summary)}" for _, evidence in review.settled)
    if workspace.outside:
        yield f"Edited outside the workspace (not checked): {file_listing(workspace.outside, 20)}"


def _not_done(review: CallReview, workspace: Workspace) -> Iterator[str]:
    yield from (f"The edit to {file_listing([path])} is missing" for path in workspace.missing)
    yield from (f"The last edit to {file_listing([path])} did not land" for path in workspace.not_applied)
    for call, evidence in review.unfinished:
        if call.outcome is Outcome.DENIED:
            yield f"{code(evidence.summary)} was denied: do not run it without asking"
        elif evidence.evidence == EvidenceLevel.ANNOUNCED:
            yield f"{code(evidence.summary)} was asked for, and never ran"
        elif evidence.evidence == EvidenceLevel.CALLED and not call.arguments.path:
            yield f"{code(evidence.summary)} was cut off, and may have run in part"
    yield from (
        f"{code(call.summary)} did not happen: a person checked" for call in review.calls if call.happened is False
    )


def _not_to_repeat(review: CallReview) -> Iterator[str]:
    for call in review.calls:
        if call.evidence == EvidenceLevel.EFFECT_CONFIRMED or call.happened:
            yield f"{code(call.summary)} took effect{f', as {code(call.result_id)}' if call.result_id else ''}"
        elif call.how_to_check:
            yield f"{code(call.summary)} may have taken effect"
