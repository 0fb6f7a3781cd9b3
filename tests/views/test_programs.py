"""A program's name leaves the machine by default, so one that is a secret must not."""

from muse_exporter.model.vocabulary import Content
from muse_exporter.views import local
from muse_exporter.views.outbound import Outbound
from tests.support.sessions import begin, look


def test_a_token_that_is_run_as_a_program_is_redacted(store):
    begin(store).announce_command("ghp_" + "a1B2" * 6).request_approval()
    report = look(store)
    assert Outbound(Content.METADATA, ()).session(report).blockers[0].summary == "[redacted]"
    assert local.report(report).reason.endswith("to approve `[redacted]`.")
