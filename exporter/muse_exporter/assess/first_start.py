"""What was over before the exporter's first start is acknowledged from the outset, so that old logs page nobody."""

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_one
from muse_exporter.assess.subject import Subject
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.vocabulary import Heartbeat, Liveness


def acknowledgement_as_history(subject: Subject, first_start: float) -> Acknowledgement | None:
    """None unless it had ended or gone silent by then, and its process is not alive."""
    if not isinstance(subject, Job) and (subject.log.active_at >= first_start or subject.evidence.questions):
        return None
    report = assess_one(subject, first_start)
    liveness = report.process.liveness
    is_quiet = report.heartbeat in (None, Heartbeat.STALE_UNKNOWN) or liveness is Liveness.GONE
    if not is_quiet or liveness is Liveness.ALIVE or report.active_at >= first_start:
        return None
    return Acknowledgement(first_start, by_person=False)
