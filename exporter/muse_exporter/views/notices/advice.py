"""What a notice tells its reader to do."""

from muse_exporter.model import alerts
from muse_exporter.model.incident import Sighting
from muse_exporter.model.question import answer_command
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.views.notices.sightings import blocker_of, place_of

_GO_ON = "To go on, run `muse-exporter recover` with the session's id on its host, and resume it."


def advice_for(sighting: Sighting) -> str:
    """What to do. A job, a waiting `ask` and a headless run are not dealt with in the agent's terminal."""
    report, kind, blocker = sighting.report, sighting.alert.kind, blocker_of(sighting)
    if report.is_job:
        return kind.job_advice or kind.advice
    if blocker and blocker.question_id and not report.process.supervision.given_up_on:
        command = answer_command(place_of(report).session_id, blocker.question_id)
        return f"Answer on the session's page, or on its host with `{command}`. No answer is not a yes."
    if report.process.is_headless:
        return _headless_advice(sighting)
    if kind is alerts.BLOCKED and report.process.liveness is Liveness.ALIVE:  # so it is known not to be headless
        return "Answer in the session's terminal."
    return kind.advice


def _headless_advice(sighting: Sighting) -> str:
    """What to do about a run that has no terminal."""
    report, kind = sighting.report, sighting.alert.kind
    supervision = report.process.supervision
    if kind is alerts.INTERRUPTED and supervision.was_cancelled:
        return f"Its job was cancelled or timed out. {kind.advice}"
    if kind is alerts.STALLED:
        return "It will not stop by itself. Look at its latest calls, then let it go on or cancel it."
    if kind not in alerts.OF_A_WAIT:
        return kind.advice
    if supervision.given_up_on or not report.work_open:
        return f"It has ended without an answer. {_GO_ON}"
    return f"Nobody can answer a headless run, so it waits until it is cancelled. {_GO_ON}"
