"""Picks from a report what a notice is about: the session's names, who has it, and what waits."""

from muse_exporter.assess.incidents import wait
from muse_exporter.model.incident import Owner, Sighting
from muse_exporter.model.notice import Place
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import Content
from muse_exporter.views import safe
from muse_exporter.views.outbound import Outbound

NAMES_ONLY = Outbound(Content.METADATA, ())


def place_of(report: SessionReport) -> Place:
    session = NAMES_ONLY.session(report)
    return Place(session.session_id, session.host, session.lane, session.repo, session.branch)


def owner_of(report: SessionReport) -> Owner | None:
    if not (given := report.acknowledgement):
        return None
    return Owner(safe.optional(safe.line, given.by), safe.optional(safe.message, given.note), given.until)


def blocker_of(sighting: Sighting) -> Blocker | None:
    """The blocker that an incident is about, if it is a wait."""
    return next((each for each in sighting.report.blockers if wait(each) == sighting.alert.incident), None)
