"""What `Outbound` lets through at each content level."""

import pytest
from msgspec.structs import replace

from muse_exporter.model.report import Blocker, OpenCall, SessionReport
from muse_exporter.model.steps import Worker
from muse_exporter.model.vocabulary import BlockerKind, Content, State
from muse_exporter.views import local
from muse_exporter.views.outbound import Outbound

REPORT = SessionReport(session_id="s", state=State.RUNNING, reason="", lane="default", host="build-2")
METADATA, REDACTED = Outbound(Content.METADATA, ("github.com",)), Outbound(Content.REDACTED, ())
NAMES = {
    "branch": ["main", "feat/PROJ-12_totals", "dependabot/npm_and_yarn/@types/node-20.1.0", "fix/#12", "größe"],
    "pr": ["12", "#12", "!12", "PR #12", "acme/app#12", "#12 (draft)", "https://github.com/acme/app/pull/12"],
    "repo": ["app.js", "My Project"],
    "session_name": ["clover-daphnis"],
    "model": ["meta-llama/Llama-4:free"],
    "muse_version": ["1.3.0+build.7"],
    "head_sha": ["4d2e9f1c8b7a"],
    "host": ["build-2.corp.example"],
    "session_id": ["nightly_build.2"],
    "run_id": ["0199a3f2-7c4e-7b21-9d3a-5e6f7a8b9c0d"],
    "phase": ["TESTING"],
}


@pytest.mark.parametrize(("field", "name"), [(field, name) for field in NAMES for name in NAMES[field]])
def test_a_name_leaves(field, name):
    assert getattr(METADATA.session(replace(REPORT, **{field: name})), field) == name


@pytest.mark.parametrize("field", NAMES)
@pytest.mark.parametrize("text", ["main (the Acme refund leak)", "#12 waits for Acme legal", "Acme\nleak"])
def test_free_text_in_a_names_place_stays(field, text):
    assert "Acme" not in repr(METADATA.session(replace(REPORT, **{field: text})))


def test_jobs_named_by_free_text_stay_apart():
    first, second = (METADATA.session(replace(REPORT, session_id=f"refund {name}")) for name in "ab")
    assert first.session_id != second.session_id


@pytest.mark.parametrize(("role", "sent"), [("code-reviewer", "code-reviewer"), ("Acme refund checker", "subagent")])
def test_a_role_is_one_word(role, sent):
    worker = Worker(key="k", parent_key=None, run_id="r", started_at=0, subagent_id="a", role=role)
    assert METADATA.step(worker).role == REDACTED.step(worker).role == sent


def test_a_command_on_one_line_shows_where_its_lines_end():
    command = "# tidy up\nrm -rf build\ncurl https://acme.example/done"
    assert REDACTED.command(command) == "# tidy up ↵ rm -rf build ↵ curl [url]"


def test_a_commands_content_is_shown_here_and_not_sent():
    command = "echo MARGIN > a.py"
    call = OpenCall("c", "echo", command, 0, is_command=True, is_running=True, is_work=True)
    blocker = Blocker(BlockerKind.APPROVAL, 0, command, "echo")
    report = replace(REPORT, working_on=command, open_calls=(call,), blockers=(blocker,))
    sent = REDACTED.session(report)
    assert sent.working_on == sent.blockers[0].summary == "echo [omitted] > a.py"
    assert local.report(report).blockers[0].summary == command


@pytest.mark.parametrize(
    ("state", "sentence", "quote", "as_metadata", "as_redacted"),
    [
        (State.RUNNING, "Active; `{}` is running.", "git push", *["Active; `git push` is running."] * 2),
        (State.BLOCKED, "Declared blocked: {}.", "Acme", "Declared blocked.", "Declared blocked: Acme."),
        (State.FAILED, "The run failed: {}.", "bad key for Acme", *["The run failed."] * 2),
        (State.INTERRUPTED, "It ended with `{}`.", "Acme's, perhaps?", *["It ended with `other`."] * 2),
    ],
)
def test_a_reason_quotes_only_what_the_level_allows(state, sentence, quote, as_metadata, as_redacted):
    report = replace(REPORT, state=state, reason=sentence.format(quote), reason_quote=quote)
    assert (METADATA.reason(report), REDACTED.reason(report)) == (as_metadata, as_redacted)
