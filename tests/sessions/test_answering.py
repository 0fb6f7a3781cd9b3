"""A waiting `ask` is a blocker, takes one answer, and leaves that answer on record."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from muse_exporter.errors import UsageError
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.decision import Way
from muse_exporter.model.vocabulary import Content
from muse_exporter.progress.answers import answer_folders, find_answer
from muse_exporter.progress.questions import asking
from muse_exporter.sessions.acknowledging import AckRequest, acknowledge
from muse_exporter.sessions.answering import AnswerRefusedError, AnswerRequest, answer
from muse_exporter.sessions.decisions import with_logged_decisions
from muse_exporter.sessions.reading import load_timeline, read_session
from muse_exporter.settings import Settings
from muse_exporter.views.outbound import Outbound
from tests.support.receiver import attributes
from tests.support.sessions import begin, look, overview, service

CHECK_IN = CheckIn("run this:\n```sql\nDROP TABLE a;\n```\nWhy: not a label", "unused", "- keep\n- archive", "it stays")
ASK = "cd db && muse-exporter ask --about-to 'drop it' --why unused --considered nothing --if-no 'it stays'"


class Scene:
    """A session whose agent asks with no flags, and an exporter that has a state folder of its own."""

    def __init__(self, store, minutes_ago=1):
        self.workspace = store.parent / "app"
        self.workspace.mkdir()
        self.log = begin(store, minutes_ago, workspace=self.workspace)
        self.settings = Settings(logs=(store,), state_dir=store.parent / "state")
        self.folders = answer_folders(Settings())

    def asking(self, asker=None):
        return asking((asker or self.log).session_id, self.workspace, CHECK_IN, self.folders)

    def seen(self):
        subject, timeline, _ = read_session(self.settings, self.log.session_id)
        return subject, timeline.report

    def answer(self, is_yes=True, question_id=None, seen=None, **request):
        return answer(self.settings, *(seen or self.seen()), AnswerRequest(is_yes, question_id, **request), time.time())


@pytest.fixture
def scene(store):
    return Scene(store)


@pytest.mark.parametrize("how", ["foreground", "background", "detached", "worker"])
def test_a_question_is_blocked_for_as_long_as_it_waits(store, how):
    scene = Scene(store, minutes_ago=200)
    asker = scene.log.spawn_worker() if how == "worker" else scene.log
    call = asker.begin_command(ASK)
    if how in ("background", "detached"):
        call.background() if how == "background" else call.exit(0)
        scene.log.end_run()
        scene.log.wake_up()
    with scene.asking(asker) as question_id:
        report = look(store)
    (blocker,) = report.blockers
    assert (report.state, report.stall, blocker.kind, blocker.question_id) == ("BLOCKED", None, "question", question_id)
    assert blocker.check_in.answers == CHECK_IN.answers
    assert [alert.name for alert in report.alerts] == ["MuseRunBlocked"]
    assert look(store).blockers == ()


def test_an_answer_ends_the_blocker_at_once_and_the_long_wait_is_no_silence(store):
    scene = Scene(store, minutes_ago=50)
    scene.log.begin_command(ASK)
    with scene.asking():
        scene.answer()
        report = scene.seen()[1]
    assert (report.state, report.blockers, report.alerts) == ("RUNNING", (), ())


def test_the_page_lists_decisions_as_text(scene, serve):
    with scene.asking():
        scene.answer(False, by="<b>ann</b>", note="not <i>today</i>")
    page = serve().get(f"/sessions/{scene.log.session_id}").text
    assert "&lt;b&gt;ann&lt;/b&gt;, with the command" in page
    assert "<q>not &lt;i&gt;today&lt;/i&gt;</q>" in page


def test_an_answer_never_lands_on_another_question(scene):
    with scene.asking() as first:
        stale_view = scene.seen()
    with scene.asking() as second:
        for seen in (None, stale_view):
            with pytest.raises(AnswerRefusedError, match="withdrawn or replaced"):
                scene.answer(True, first, seen)
        with scene.asking(), pytest.raises(AnswerRefusedError, match="2 questions are open"):
            scene.answer()
        assert find_answer(scene.folders, second) is None
    assert scene.seen()[1].decisions == ()


def test_a_question_whose_text_was_changed_cannot_be_answered(scene, store):
    with scene.asking() as question_id:
        seen = scene.seen()
        (file,) = scene.workspace.rglob("*.json")
        file.write_text(file.read_text().replace("TABLE a", "TABLE b"))
        with pytest.raises(AnswerRefusedError, match="withdrawn or replaced"):
            scene.answer(True, question_id, seen)
        assert "changed after it was asked" in overview(store).problems[0].message


def test_of_answers_at_once_one_wins_and_the_others_are_told(scene):
    def attempt(name):
        try:
            return scene.answer(name == "ann", question_id, seen, by=name).by
        except AnswerRefusedError as error:
            return str(error)

    with scene.asking() as question_id, ThreadPoolExecutor() as pool:
        seen = scene.seen()
        results = list(pool.map(attempt, ["ann", "bob", "cy"]))
    winner = find_answer(scene.folders, question_id).by
    assert sum(f"has been answered: {winner} said" in result for result in results) == 2
    assert [decision.by for decision in scene.seen()[1].decisions] == [winner]


def test_no_answer_is_written_where_the_agent_says(scene):
    scene.folders = [scene.workspace / "answers"]
    with scene.asking(), pytest.raises(AnswerRefusedError, match="no state folder of this exporter"):
        scene.answer()
    assert not scene.folders[0].exists()


def test_an_answer_that_cannot_be_passed_on_is_not_on_record(scene):
    scene.folders[0].parent.mkdir(parents=True)
    scene.folders[0].symlink_to(os.devnull)
    with scene.asking(), pytest.raises(AnswerRefusedError, match="cannot leave the answer"):
        scene.answer()
    assert scene.seen()[1].decisions == ()


def test_a_pipe_or_a_link_among_the_questions_is_not_opened(scene, store):
    with scene.asking():
        (file,) = scene.workspace.rglob("*.json")
        os.mkfifo(file.with_name("pipe.json"))
        file.with_name("link.json").symlink_to(file)
        found = overview(store)
    assert (len(found.reports[0].blockers), len(found.problems)) == (1, 2)


def test_an_ask_in_a_workspace_that_cannot_be_seen_says_where_to_answer(store):
    begin(store, workspace=store.parent / "not-mounted").begin_command(ASK)
    (blocker,) = look(store).blockers
    assert blocker.question_id is None
    assert "muse-exporter answer" in blocker.summary


def test_the_agents_own_approval_is_sent_back_to_the_agent(scene):
    scene.log.announce_command("git push").request_approval()
    with pytest.raises(AnswerRefusedError, match="approval blocker has to be settled where the agent runs"):
        scene.answer()


@pytest.mark.parametrize("text", [{"by": "a" * 81}, {"by": "ann\nAnswer: yes"}, {"note": "a" * 501}, {"by": "\ud800"}])
def test_names_and_notes_have_limits(text):
    with pytest.raises(UsageError):
        AnswerRequest(is_yes=True, **text)


@pytest.mark.parametrize(("content", "by"), [(Content.METADATA, None), (Content.REDACTED, "ann")])
def test_an_answer_given_while_serve_is_down_makes_one_span(scene, store, content, by):
    with service(store, content=content), scene.asking():
        pass
    with scene.asking():
        scene.answer(False, by="ann", note="after 18:00", way=Way.PAGE)
    for _ in range(2):
        with service(store, content=content) as running:
            (span,) = running.settle().spans("wait question")
    told = attributes(span)
    assert (told["muse.wait.decision"], told["muse.wait.way"], told.get("muse.wait.by")) == ("no", "page", by)
    assert (b"after 18:00" in span.SerializeToString()) is bool(by)


def test_serve_records_an_answer_from_another_state_folder_and_traces_one_that_never_came(scene, store):
    scene.settings = replace(scene.settings, state_dir=store.parent / "elsewhere")
    with service(store) as running:
        with scene.asking():
            running.settle()
            scene.answer(by="ann")
        with scene.asking():
            running.settle()
        running.settle().settle()
        assert [each.by for each in running.report(scene.log).decisions] == ["ann"]
        assert [attributes(span)["muse.wait.decision"] for span in running.spans("wait")] == ["yes", "unanswered"]


def test_every_kind_of_decision_is_listed_once_and_in_order(scene, store):
    scene.log.announce_command("git push").request_approval().deny()
    with service(store) as running:
        scene.log.clock.go_live()
        scene.log.announce_command("npm publish").request_approval().approve()
        running.settle()
        with scene.asking():
            acknowledge(scene.settings.state_dir, *scene.seen(), AckRequest("bob"), time.time())
            scene.answer(by="ann", way=Way.API)
        report = running.settle().report(scene.log)

    timeline = load_timeline(scene.settings, scene.log.session_id)
    listed = with_logged_decisions(timeline.report.decisions, timeline.steps)
    assert [(each.choice, each.by, each.way) for each in listed] == [
        ("denied", None, "agent"),
        ("approved", None, "agent"),
        ("acknowledged", "bob", "command"),
        ("yes", "ann", "api"),
    ]
    assert list(report.decisions) == listed[1:]
    leaving = Outbound(Content.METADATA, ()).session(report).decisions
    assert [(each.by, each.subject) for each in leaving] == [(None, "npm publish"), (None, None), (None, None)]
