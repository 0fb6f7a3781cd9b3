"""Puts a secret in every text that a log can hold, and looks for it in everything that the exporter gives out."""

from dataclasses import replace
from enum import Enum
from types import NoneType, SimpleNamespace
from typing import get_args, get_origin, get_type_hints

import msgspec
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from muse_exporter.model.alerts import FAILED, RunAlert
from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Call, ModelCall, Run, Wait, Worker
from muse_exporter.model.supervision import Supervision
from muse_exporter.model.vocabulary import BlockerKind, Content, Outcome, Problem
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.outputs.prometheus.exposition import TextWriter
from muse_exporter.outputs.prometheus.sessions import SessionGauges
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.settings import Settings
from muse_exporter.views import local
from muse_exporter.views.session_json import sessions_json
from muse_exporter.views.terminal import output
from muse_exporter.views.terminal.record import progress_record
from muse_exporter.views.wording import step_title
from muse_exporter.web import pages
from muse_exporter.web.rendering import Renderer
from tests.support.exporter import cli, wait_for
from tests.support.receiver import Receiver
from tests.support.writer import SessionWriter

TOKEN = "ghp_" + "Zq7x" * 9
DIRTY = f"{TOKEN} \x1b]0;title\x07\x1b[2J\u202e dev@mail.example.com"
NOWHERE = [
    "Zq7x",
    "hunter2",
    "dev@mail",
    "\x1b[2J",
    "\x1b]0",
    "\\u001b",
    "\u202e",
    "the-prompt",
    "the-file",
    "the-output",
]
ONLY_REDACTED = ["the-argument", "the-path", "the-todo", "the-question"]


def write_session(store):
    log = SessionWriter(store, workspace=f"/home/dev/{DIRTY}", name=DIRTY, branch=DIRTY, model=DIRTY, version=DIRTY)
    log.start_run(f"the-prompt {DIRTY}")
    call = log.begin_model_call()
    call.retry(error_kind=DIRTY)
    call.fail(DIRTY)
    log.model_call(finish_reason=DIRTY)
    log.call(DIRTY, query=DIRTY, result="the-output")
    log.call("write_file", path=f"the-path/{DIRTY}", content="the-file")
    log.announce("read_file", path="the-path").fail(DIRTY)
    log.command(
        f"./{TOKEN} the-argument --password hunter2 https://private.test/a '{DIRTY}'", "the-output", exit_code=1
    )
    log.command(f"git {TOKEN}")
    log.spawn_worker(DIRTY, "the-prompt").report("the-output", error_kind=DIRTY)
    log.end_run("failed", DIRTY)
    log.start_run("the-prompt")
    log.todos([DIRTY], f"the-todo {DIRTY}", [DIRTY])
    log.announce_command("git push https://dev:hunter2@private.test/app.git").request_approval()
    log.ask(f"the-question https://private.test/b {DIRTY}", [DIRTY], header=DIRTY)
    return log.session_id


def found(needles, output):
    return [needle for needle in needles if needle.encode() in output]


@pytest.mark.parametrize("content", ["metadata", "redacted"])
def test_what_serve_gives_out(store, serve, content):
    with Receiver() as receiver:
        exporter = serve("--otlp-endpoint", receiver.url, "--content", content)
        session = write_session(store)
        wait_for(lambda: exporter.series("muse_run_blocker_info", kind="question"))
        wait_for(lambda: receiver.named("invoke_agent muse"))
    leaving = exporter.get("/metrics").content + b"".join(receiver.bodies)
    assert found([*NOWHERE, "private.test"], leaving) == []
    assert found(ONLY_REDACTED, leaving) == (ONLY_REDACTED if content == "redacted" else [])

    for path in ("/", f"/sessions/{session}", "/api/sessions", f"/api/sessions/{session}"):
        assert found(NOWHERE, exporter.get(path).raise_for_status().content) == [], path
    exporter.stop()
    for file in (exporter.output, *exporter.state_dir.iterdir()):
        assert found(NOWHERE, file.read_bytes()) == [], file.name


@pytest.mark.parametrize("command", ["status", "status --json", "trace", "recover", "recover --json"])
def test_what_the_terminal_shows(store, command):
    result = cli(*command.split(), write_session(store), "--logs", store)
    assert result.returncode == 0, result.stderr
    assert found(NOWHERE, (result.stdout + result.stderr).encode()) == []


def planted(kind):
    """A value of the type `kind` with a secret in every text, so that a new field is covered from the start."""
    arguments = [each for each in get_args(kind) if each not in (NoneType, Ellipsis)]
    if kind is str:
        return DIRTY
    if kind is RunAlert:  # these are constants
        return FAILED
    if kind is Supervision:  # it has no text but an earlier report, which only the assessment reads
        return Supervision()
    if arguments:
        one = planted(arguments[0])
        if get_origin(kind) is frozenset:
            return frozenset([one])
        return {tuple: (one,), list: [one], dict: {}}.get(get_origin(kind), one)
    if issubclass(kind, Enum):
        return next(iter(kind))
    if issubclass(kind, int | float):
        return kind(1)
    return kind(**{name: planted(hint) for name, hint in get_type_hints(kind).items()})


def planted_report(blocker_kind):
    report = planted(SessionReport)
    blockers = (replace(report.blockers[0], kind=blocker_kind),)
    # The lane comes from the settings, and the trace id is a digest.
    return msgspec.structs.replace(
        report, lane="default", trace_id="ab", reason=f"It said: {DIRTY}.", blockers=blockers
    )


@pytest.mark.parametrize("blocker_kind", BlockerKind)
def test_no_field_of_a_local_report_holds_a_secret(blocker_kind):
    report = planted_report(blocker_kind)
    assert found(["Zq7x", "dev@mail", "x1b[2J", "u202e"], repr(local.report(report)).encode()) == []
    assert found(NOWHERE, msgspec.json.encode(sessions_json([report], [planted(Problem)]))) == []


@pytest.mark.parametrize("blocker_kind", BlockerKind)
def test_no_field_of_a_report_reaches_the_terminal_or_a_page_raw(blocker_kind, capsys):
    report = planted_report(blocker_kind)
    output.show(progress_record(report, 2.0))
    shown = capsys.readouterr().out.encode()
    assert b"[redacted]" in shown
    assert found(NOWHERE, shown) == []

    timeline = replace(Timeline.of_job(report), problems=(planted(Problem),))
    view = SimpleNamespace(ready=True, healthy=True, reports=lambda: [report])
    view.timeline_for_page = lambda session, must_be_whole: timeline
    view.problems, view.channel_troubles = lambda: timeline.problems, dict
    view.desk = SimpleNamespace(signature=lambda text: "signed")
    app = FastAPI()
    app.include_router(pages.router(view, Settings(), Renderer(Settings())))
    for path in ("/", "/sessions/any"):
        assert found(NOWHERE, TestClient(app).get(path).raise_for_status().content) == [], path


@pytest.mark.parametrize("content", Content)
def test_no_field_of_a_report_reaches_the_metrics_raw(content):
    gauges = SessionGauges(Settings(content=content)).collect([planted_report(kind) for kind in BlockerKind], 2.0)
    assert found(NOWHERE, TextWriter().write(gauges)) == []


@pytest.mark.parametrize("content", Content)
@pytest.mark.parametrize("kind", [Run, Worker, ModelCall, Wait, Call])
def test_no_field_of_a_step_reaches_a_span_or_a_waterfall_raw(kind, content):
    step = msgspec.structs.replace(planted(kind), outcome=Outcome.ERROR)
    if kind is Call:  # the kind of an effect comes from the rules
        step.effects = (replace(step.effects[0], kind="push"),)
    maker, shown = SpanMaker(Settings(content=content), DIRTY), local.step(step)
    texts = [maker.span(step), shown.label, shown.summary, step_title(shown)]
    if kind is Call:
        texts.append(maker.silence("key", DIRTY, 1.0, 1.0, [step]))
    assert found(["Zq7x", "dev@mail", "x1b[2J", "u202e"], repr(texts).encode()) == []
