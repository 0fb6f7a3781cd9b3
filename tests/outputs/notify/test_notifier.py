"""What a person is told, and when."""

import fcntl
import os
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.fold.messages.check_in import parse_check_in
from muse_exporter.model.vocabulary import Content
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.progress.questions import asking
from muse_exporter.settings import Lane
from muse_exporter.views.notices.length import TEXT_BYTES
from tests.outputs.notify.rig import ACCEPTED, DOWN, Rig
from tests.support.sessions import CHECK_IN, begin

QUESTION = "Which database should the refunds go to?\n\n1. `orders`, as today\n2. a new one, see https://wiki.acme/db"


@pytest.fixture
def rig(store):
    running = Rig(store)
    yield running
    running.stop()


@pytest.fixture
def inbox(rig):
    channel = rig.channel()
    rig.start()
    return channel


def blocked(rig, **options):
    return rig.session(**options).announce_command("git push origin refunds").request_approval()


def fail_many(rig, count, apart=0):
    logs = []
    for number in range(count):
        logs.append(rig.session(f"repo-{number}"))
        logs[-1].end_run("failed", "API error 500")
        if apart:
            rig.wait(apart)
    return logs


def test_an_incident_is_told_once_it_has_lasted_and_keeps_its_id(rig, inbox):
    approval = blocked(rig)
    rig.wait(50)
    assert inbox.story == []
    rig.wait(15)
    rig.start()
    rig.wait(10 * MINUTE)
    rig.acknowledge(rig.logs[0], by="ann", note="after lunch")
    approval.approve()
    rig.wait()
    assert inbox.story == [("firing", "Blocked"), ("acknowledged", "Blocked"), ("resolved", "Blocked")]
    assert len({notice.id for notice in inbox.notices}) == 1
    assert inbox.notices[1].title == "shop (main): acknowledged, still waiting"


def test_it_is_told_again_when_graver_and_at_the_interval(rig, inbox):
    blocked(rig)
    for seconds in (2 * MINUTE, 30 * MINUTE, 3 * HOUR):
        rig.wait(seconds)
    assert inbox.story == [("firing", "Blocked"), ("firing", "BlockedOverdue")]
    assert inbox.notices[1].replaces.name == "MuseRunBlocked"
    rig.wait(HOUR + 5)
    assert inbox.story[2:] == [("firing", "BlockedOverdue")]


def test_the_second_reviewer_sees_what_the_first_said(rig):
    first, second = rig.channel(), rig.channel(Content.REDACTED, lanes=(), escalated=["default"])
    rig.start()
    blocked(rig)
    rig.wait(2 * MINUTE)
    rig.acknowledge(rig.logs[0], by="ann", lasts=HOUR, note="checking with billing")
    rig.wait(40 * MINUTE)
    assert second.story == []
    rig.start()
    rig.wait(25 * MINUTE)
    assert first.story[1:] == [("acknowledged", "Blocked"), ("firing", "BlockedOverdue")]
    assert second.story == [("firing", "BlockedOverdue")]
    assert "ann acknowledged it earlier, and it is still open.\nNote: checking with billing" in second.notices[0].text
    assert "ann acknowledged it earlier, and it is still open.\nTheir note is on the" in first.notices[2].text
    assert "billing" not in str(first.notices)


def test_a_lane_tells_only_its_own_channel(rig):
    everyone, nightly = rig.channel(), rig.channel(lanes=["nightly"])
    rig.start(lanes=(Lane("nightly", ("/src/batch",)),))
    blocked(rig, repo="batch")
    rig.wait(2 * MINUTE)
    assert (everyone.story, nightly.story) == ([], [("firing", "Blocked")])


def test_what_is_over_before_it_could_be_sent_is_not_news(rig):
    down, up = rig.channel(), rig.channel()
    down.answer = lambda notice: DOWN
    rig.start()
    approval = blocked(rig)
    blocked(rig, repo="billing")
    rig.wait(2 * MINUTE)
    assert (len(up.notices), rig.notifier.troubles()) == (2, {"inbox-0": "cannot connect"})
    approval.approve()
    rig.wait()
    down.answer = lambda notice: ACCEPTED
    rig.start()
    assert [notice.title for notice in down.notices] == ["billing (main): waiting for a person"]
    assert rig.notifier.troubles() == {}


@pytest.mark.parametrize("ends", [True, False])
def test_a_crash_as_a_notice_is_accepted_leaves_it_repeated_or_resolved(rig, inbox, ends):
    approval = blocked(rig)
    inbox.answer = lambda notice: rig.stop() or ACCEPTED
    rig.wait(2 * MINUTE)
    inbox.answer = lambda notice: ACCEPTED
    if ends:
        approval.approve()
    rig.start()
    rig.wait()
    assert inbox.story == [("firing", "Blocked"), ("resolved" if ends else "firing", "Blocked")]
    assert inbox.notices[0].id == inbox.notices[1].id


def test_a_lasting_outage_is_told_on_the_channels_that_work(rig):
    down, up, other_team = rig.channel(), rig.channel(), rig.channel(lanes=["nightly"])
    down.answer = lambda notice: DOWN
    rig.start()
    blocked(rig)
    rig.wait(2 * MINUTE)
    rig.wait(4 * MINUTE)
    assert up.story == [("firing", "Blocked")]
    rig.wait(2 * MINUTE)
    rig.wait(2 * MINUTE)
    down.answer = lambda notice: ACCEPTED
    rig.wait()
    assert up.story[1:] == [("firing", "MuseChannelFailing"), ("resolved", "MuseChannelFailing")]
    assert up.notices[1].title == "The channel inbox-0: not delivering"
    assert up.notices[1].text.startswith("box cannot deliver to it: cannot connect.")
    assert (down.story, other_team.story) == ([("firing", "Blocked")], [])


def test_a_refused_notice_holds_up_no_other(rig, inbox):
    inbox.answer = lambda notice: Reply(Verdict.REJECTED, "HTTP 400") if "shop" in notice.title else ACCEPTED
    blocked(rig)
    rig.wait()
    blocked(rig, repo="billing")
    rig.wait(2 * MINUTE)
    assert (len(inbox.notices), rig.notifier.senders[0].pending()) == (1, 1)


def test_nothing_from_before_the_first_start_is_told(rig):
    inbox = rig.channel()
    fail_many(rig, 1)
    log = rig.session()
    log.advance(HOUR)
    log.end_run()
    rig.wait(HOUR + 10)
    rig.start()
    rig.wait(5 * MINUTE)
    assert inbox.story == []


@pytest.mark.parametrize("leaves_its_folder", [True, False])
@pytest.mark.parametrize("restarts", [True, False])
def test_an_unmounted_store_resolves_nothing(rig, inbox, store, leaves_its_folder, restarts):
    blocked(rig)
    rig.wait(2 * MINUTE)
    away = store.rename(store.with_name("away"))
    if leaves_its_folder:
        store.mkdir()
    if restarts:
        rig.start()
    rig.wait(5 * MINUTE)
    away.rename(store)
    rig.wait()
    rig.wait(5 * MINUTE)
    assert inbox.story == [("firing", "Blocked")]


def test_a_deleted_session_is_withdrawn_and_says_why(rig, inbox):
    blocked(rig)
    rig.wait(2 * MINUTE)
    shutil.rmtree(rig.logs[0].folder)
    rig.wait()
    rig.wait()
    assert inbox.notices[1].title == "shop (main): no longer listed"


def test_a_silence_that_turns_out_to_be_a_failure_is_never_resolved(rig, inbox):
    log = rig.session(branch="fix-Failing-tests")
    log.command("pytest", "=== 4 failed, 80 passed in 9.0s ===\n", exit_code=1)
    log.begin_command("git push")
    rig.wait(25 * MINUTE + 10)
    log.end_run("failed", "API error 500")
    rig.wait()
    assert inbox.story == [("firing", "StaleUnknown"), ("firing", "Failed")]
    stale, failed = inbox.notices
    assert stale.id == failed.id
    assert "fail" not in (stale.title + stale.text).lower()
    assert "Not confirmed: `git push`.\nTests 84 / 84, 4 not passing · Last heartbeat 25m ago" in stale.text


def test_a_long_run_says_once_how_it_stands(rig, inbox):
    short, long = rig.session("docs"), rig.session()
    short.end_run()
    long.todos(["Parse"], "Migrate", ["Ship"])
    long.command("pytest", "=== 4 failed, 123 passed in 9.0s ===\n", exit_code=1)
    rig.wait(6 * MINUTE)
    long.end_run()
    rig.wait()
    long.begin_wake_up()
    long.command("ls")
    rig.wait()
    long.end_run()
    rig.start()
    rig.wait(5 * HOUR)
    long.start_run()
    rig.wait()
    assert inbox.story == [("firing", "Finished")]
    assert "tests are failing; 2 milestones left.\nTests 127 / 127, 4 failed" in inbox.notices[0].text


def test_a_wait_in_a_live_terminal_is_told_only_the_advice_that_fits(rig, inbox):
    log = rig.session(pid=os.getpid())
    with log.write_lock_file().open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        log.announce_command("git push origin refunds").request_approval()
        rig.wait(2 * MINUTE)
    assert [notice.advice for notice in inbox.notices] == ["Answer in the session's terminal."]


def test_a_finished_run_says_that_it_asks_something(rig, inbox):
    log = rig.session()
    rig.wait(6 * MINUTE)
    log.say("The parser is done, and all tests pass.\n\n**Want me to open a pull request?**")
    log.end_run()
    rig.wait()
    assert inbox.story == [("firing", "Finished")]
    assert "its last message asks you something." in inbox.notices[0].text


def test_one_cause_is_one_digest_for_a_person_and_each_for_a_machine(rig):
    person, machine = rig.channel(), rig.channel(digest_from=None)
    rig.start()
    fail_many(rig, 6, apart=5)
    for _ in range(12):
        rig.wait(10)
    assert (person.story, machine.story) == ([("firing", 6)], [("firing", "Failed")] * 6)
    assert person.notices[0].title == "box: the run failed (6)"


def test_a_digest_is_withdrawn_with_its_last_member(rig):
    phone = rig.channel(can_withdraw=True)
    rig.start()
    *others, last = fail_many(rig, 4)
    rig.wait(2 * MINUTE)
    for log in others:
        log.start_run()
    rig.wait()
    assert phone.story == [("firing", 4)]
    last.start_run()
    rig.wait()
    assert [(each.event, each.id) for each in phone.notices[1:]] == [("resolved", phone.notices[0].id)]


def test_a_large_backlog_fits_in_one_notice(rig, inbox):
    fail_many(rig, 70)
    rig.wait(2 * MINUTE)
    (digest,) = inbox.notices
    *listed, rest = digest.text.splitlines()
    assert len(digest.text.encode()) <= TEXT_BYTES
    assert rest.startswith(f"And {70 - len(listed)} more")


def test_each_channel_is_told_at_the_level_in_force_when_it_is_sent(rig):
    desktop, redacted, lowered = rig.channel(is_local=True), *(rig.channel(Content.REDACTED) for _ in range(2))
    lowered.answer = lambda notice: DOWN
    rig.start()
    rig.session(tmux_pane="%7").ask(QUESTION)
    rig.wait(2 * MINUTE)
    rig.routes[2], lowered.answer = replace(rig.routes[2], content=Content.METADATA), lambda notice: ACCEPTED
    rig.start()
    here, there, least = (inbox.notices[0] for inbox in (desktop, redacted, lowered))
    assert QUESTION in here.text
    assert "tmux pane %7" in here.text
    assert here.url.startswith("http://127.0.0.1")
    assert "refunds" in there.text
    assert "wiki.acme" not in there.text
    assert there.url is None
    assert "refunds" not in least.text
    assert "%7" not in least.text + there.text
    assert "refunds" not in str(list(rig.connection.execute("SELECT * FROM incidents")))


def test_a_long_check_in_keeps_its_warning_and_its_four_parts(rig):
    desktop, phone = rig.channel(is_local=True), rig.channel()
    rig.start()
    log = rig.session()
    log.say("There is no backup.\n\n" + CHECK_IN.replace("nothing reads it.", "nothing reads it. " * 400))
    log.end_run()
    rig.wait(2 * MINUTE)
    text = desktop.notices[0].text
    assert "There is no backup.\nAbout to: drop the table.\nWhy: nothing" in text
    assert "[… cut …]" in text
    assert "\nConsidered: keeping it.\nIf no: I only remove the code.\n" in text
    assert "for the answer to a check-in.\nLast heartbeat" in phone.notices[0].text


def test_what_is_asked_leaves_with_its_lines_as_far_as_the_channel_allows(rig):
    phone, hook = rig.channel(Content.REDACTED), rig.channel(Content.REDACTED, text_bytes=100_000)
    rig.start()
    command = f"git commit -m '{'Move the totals. ' * 400}'\n# tidy up\nrm -rf build\ngit push origin release-24"
    rig.session().announce_command(command).request_approval()
    rig.wait(2 * MINUTE)
    tables = "".join(f"\n- invoices_{year}" for year in range(1970, 2026))
    log = rig.session("billing")
    log.say(
        CHECK_IN.replace("the table.", f"these, see https://wiki.acme/db:\n{tables}").replace("reads", "reads " * 900)
    )
    log.end_run()
    rig.wait(2 * MINUTE)
    assert command in hook.notices[0].text
    assert "[… cut …]" in phone.notices[0].text
    assert "'\n# tidy up\nrm -rf build\ngit push origin release-24\n" in phone.notices[0].text
    for inbox in (phone, hook):
        assert f"About to: drop these, see [url]:\n{tables}\nWhy: " in inbox.notices[1].text


def test_a_waiting_ask_says_how_to_answer_that_very_question(rig, inbox, tmp_path):
    rig.now = time.time()
    log = begin(rig.store, workspace=tmp_path)
    with asking(log.session_id, tmp_path, parse_check_in(CHECK_IN), []) as question_id:
        rig.wait()
        rig.wait(2 * MINUTE)
    (notice,) = inbox.notices
    assert f"`muse-exporter answer {log.session_id} yes|no --question {question_id}`" in notice.text
    assert "terminal" not in notice.text
    assert "drop the table" not in notice.text


def test_a_spent_quota_says_when_it_resets(rig, inbox):
    resets_at = datetime.fromtimestamp(rig.now + HOUR, UTC)
    rig.session().end_run("failed", f"API error 429: Subscription quota exhausted. It resets at {resets_at:%FT%TZ}.")
    rig.wait(2 * MINUTE)
    assert inbox.notices[0].title == "shop (main): the run failed, as its quota is spent"
    assert f"it resets at {resets_at:%F %H:%M} UTC" in inbox.notices[0].text


def test_a_fault_in_the_wording_leaves_nobody_untold(rig, inbox, monkeypatch, caplog):
    monkeypatch.setattr("muse_exporter.views.notices.writer.waiting", None)
    blocked(rig)
    rig.wait(2 * MINUTE)
    assert inbox.notices[0].title == "shop (main): waiting for a person"
    assert "A fault in wording" in caplog.text


def test_a_link_is_given_where_it_can_be_reached_and_has_no_token(rig):
    inbox = rig.channel()
    rig.start(external_url="https://muse.example", token="open-sesame")
    blocked(rig)
    rig.wait(2 * MINUTE)
    assert inbox.notices[0].url == f"https://muse.example/sessions/{rig.logs[0].session_id}"


def test_a_failing_duty_holds_up_no_notice(rig):
    inbox = rig.channel(duty_due_at=lambda outlook: 0 if outlook.open_work else None, do_duty=lambda outlook: DOWN)
    rig.start()
    assert rig.notifier.troubles() == {}
    blocked(rig)
    rig.wait(2 * MINUTE)
    assert (inbox.story, rig.notifier.troubles()) == ([("firing", "Blocked")], {"inbox-0": "cannot connect"})
