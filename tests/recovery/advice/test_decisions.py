"""Interruptions, the evidence ladder and the decisions that follow from them."""

import json
import os
import socket
import subprocess
from dataclasses import replace

import pytest

from muse_exporter.model.advice import Check, Item, Result
from muse_exporter.recovery.advice import advise
from muse_exporter.recovery.advice.decision import decide
from muse_exporter.settings.model import CommandPatterns
from tests.recovery.scene import APP, HOUR, Scene, commands, evidence, git, put
from tests.support.writer import SessionWriter

FAILING = {"output": "F.\n1 failed, 1 passed in 0.10s\n", "exit_code": 1}
REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs\n"


def with_findings(scene, findings):
    return advise(replace(scene.timeline(), call_answers=findings), scene.settings, assume_stopped=True)


def test_no_doubt_about_safety_continues():
    advisory = {Item.TESTS_PASS, Item.NO_LEFTOVERS, Item.NO_REPEATED_COMMIT, Item.SUBAGENTS_CURRENT}
    for doubted in Item:
        checklist = [Check(item, Result.UNKNOWN if item is doubted else Result.PASSED, item) for item in Item]
        decision, _ = decide(checklist, cut_off=True, has_base=True)
        assert (decision == "CONTINUE") == (doubted in advisory), doubted


def test_a_live_muse_means_wait_whatever_is_assumed(store, root, start_process):
    scene = Scene(store, root, tmux_pane="%3")
    lock = scene.log.write_lock_file(socket.gethostname())
    muse = start_process(f"import fcntl; lock = open({str(lock)!r}); fcntl.flock(lock, fcntl.LOCK_EX)")
    lock.write_text(f"pid={muse.pid}\nhost={socket.gethostname()}\n")
    scene.log.begin_command("git push")
    advice = scene.advice()
    assert (advice.decision, advice.interruption.kind) == ("WAIT", "process_alive")
    assert f"pid {muse.pid}, tmux pane %3" in advice.interruption.summary
    assert "tmux attach -t %3" in commands(advice)


def test_a_muse_that_cannot_be_seen_means_wait_until_a_person_says_otherwise(scene):
    scene.log.begin_command("pytest")
    advice = scene.advice(assume_stopped=False)
    assert (advice.decision, advice.interruption.kind) == ("WAIT", "tool_unconfirmed")
    assert scene.advice().decision == "CONTINUE"


@pytest.mark.parametrize(
    ("command", "resumed", "decision"),
    [("pytest", False, "WAIT"), ("git push", True, "WAIT"), ("npm run dev", True, "CONTINUE")],
)
def test_a_command_that_outlived_muse_is_listed(scene, start_process, command, resumed, decision):
    call = scene.log.begin_command(command)
    if resumed:
        scene.log.resume(crashed=True)
    survivor = start_process(
        env=os.environ | {"MUSE_SESSION_ID": scene.log.session_id, "MUSE_TOOL_USE_ID": call.call_id}
    )
    advice = scene.advice()
    assert advice.decision == decision
    assert [(live.pid, live.summary) for live in advice.interruption.live_commands] == [(survivor.pid, command)]


def test_a_crash_is_named(scene):
    scene.log.begin_command("pytest")
    scene.log.resume(crashed=True)
    interruption = scene.advice(assume_stopped=False).interruption
    assert interruption.kind == "process_gone"
    assert "`pytest` began and never confirmed" in interruption.summary


def test_a_model_failure_after_a_push_forbids_a_second_push(scene):
    push = scene.run("git push origin main")
    scene.log.end_run("failed", "API error 500")
    advice = scene.advice(assume_stopped=False)
    assert (advice.decision, advice.interruption.kind) == ("CONTINUE", "model_failed")
    assert advice.last_confirmed.call_id == push.call_id
    assert "Do not repeat:\n- `git push origin main` took effect" in advice.resume_prompt


def test_a_finished_session_has_nothing_to_recover(scene):
    scene.log.end_run()
    advice = scene.advice(assume_stopped=False)
    assert (advice.decision, advice.interruption.kind, commands(advice)) == ("CONTINUE", "none", [])


def test_the_three_times_of_a_call_are_kept_apart(scene):
    call = scene.log.announce_command("make")
    scene.later(60)
    call.begin()
    scene.later(60)
    call.exit(0)
    found = evidence(scene.advice(), call)
    assert found.asked_at < found.started_at < found.result_at


@pytest.mark.parametrize(
    ("command", "ending", "rung", "decision"),
    [
        ("git push", lambda call: None, "announced", "CONTINUE"),
        ("git push", lambda call: call.request_approval().deny(), "announced", "CONTINUE"),
        ("git push", lambda call: call.begin(), "effect_unknown", "STOP"),
        ("git push", lambda call: call.background(), "effect_unknown", "STOP"),
        ("git push", lambda call: call.begin().cancel(), "effect_unknown", "STOP"),
        ("git push", lambda call: call.time_out(), "effect_unknown", "STOP"),
        ("git push", lambda call: call.exit(128, "fatal: the remote end hung up"), "effect_unknown", "STOP"),
        ("git push", lambda call: call.exit(1, REJECTED), "returned", "CONTINUE"),
        ("git push", lambda call: call.exit(0), "effect_confirmed", "CONTINUE"),
        ("nohup ./deploy.sh > /tmp/out &", lambda call: call.exit(0), "effect_unknown", "STOP"),
        ("./deploy.sh & wait", lambda call: call.exit(0), "effect_confirmed", "CONTINUE"),
        ("git push >/dev/null 2>&1 || true", lambda call: call.exit(0), "effect_unknown", "STOP"),
        ("git push 2>/dev/null", lambda call: call.exit(0), "effect_confirmed", "CONTINUE"),
        ("git push --dry-run", lambda call: call.begin(), "called", "CONTINUE"),
        ("pytest", lambda call: call.begin(), "called", "CONTINUE"),
        ("./bin/frobnicate", lambda call: call.begin(), "called", "STOP"),
        ("./bin/frobnicate", lambda call: call.exit(1), "returned", "CONTINUE"),
    ],
)
def test_the_ladder(scene, command, ending, rung, decision):
    call = scene.log.announce_command(command)
    ending(call)
    advice = scene.advice()
    found = evidence(advice, call)
    assert (found.evidence, advice.decision, bool(found.how_to_check)) == (rung, decision, decision == "STOP")


@pytest.mark.parametrize(
    ("tool", "decision"),
    [
        ("mcp__chat__post", "STOP"),
        ("mcp__chat__frobnicate", "STOP"),
        ("mcp__chat__list_channels", "CONTINUE"),
        ("mcp__notes__frobnicate", "CONTINUE"),
        ("subagent_wait", "CONTINUE"),
    ],
)
def test_a_plug_ins_tool_that_was_cut_off_needs_a_look_unless_it_is_harmless(scene, tool, decision):
    scene.settings = replace(scene.settings, commands=CommandPatterns(harmless=("mcp__notes__*",)))
    scene.log.announce(tool).begin()
    assert scene.advice().decision == decision


def test_an_unknown_program_is_forgotten_once_a_later_run_completed(scene):
    scene.log.begin_command("./bin/frobnicate")
    scene.later(60).log.resume(crashed=True)
    scene.log.start_run()
    scene.later(60).log.end_run()
    assert scene.advice().decision == "CONTINUE"


def test_the_config_can_name_an_effect(scene):
    scene.settings = replace(scene.settings, commands=CommandPatterns(effects={"deploy": ("frobnicate",)}))
    call = scene.run("frobnicate all", exit_code=1)
    assert evidence(scene.advice(), call).effects == ("deploy",)


@pytest.mark.parametrize("command", ["npm publish", "./bin/frobnicate"])
@pytest.mark.parametrize(("happened", "words"), [(True, "took effect"), (False, "did not happen")])
def test_a_persons_answer_lifts_the_stop_and_reaches_the_prompt(scene, command, happened, words):
    call = scene.log.begin_command(command)
    advice = with_findings(scene, {call.call_id: happened})
    assert advice.decision == "CONTINUE"
    assert f"`{command}` {words}" in advice.resume_prompt


def test_an_effect_repeated_after_a_crash_stops_until_both_are_answered_for(scene):
    first = scene.log.begin_command("gh release create v2")
    scene.later(60).log.resume(crashed=True)
    scene.log.start_run()
    again = scene.run("gh release create v2")
    advice = with_findings(scene, {first.call_id: True})
    assert (advice.decision, advice.repeated_effects[0].call_id) == ("STOP", again.call_id)
    assert with_findings(scene, {first.call_id: True, again.call_id: True}).decision == "CONTINUE"


@pytest.mark.parametrize(("got_as_far_as", "decision"), [("begun", "STOP"), ("exited", "STOP"), ("done", "CONTINUE")])
def test_a_new_session_that_repeats_an_interrupted_ones_effect_stops(scene, got_as_far_as, decision):
    older = SessionWriter(scene.store, at=scene.now - HOUR, workspace=scene.root)
    older.start_run()
    first = older.begin_command("npm publish")
    if got_as_far_as != "begun":
        first.exit(0)
    if got_as_far_as == "done":
        older.end_run()
    again = scene.run("npm publish")
    advice = scene.advice()
    assert advice.decision == decision
    assert [repeat.first_session_id for repeat in advice.repeated_effects] == [older.session_id] * (decision == "STOP")
    assert with_findings(scene, {again.call_id: True}).decision == "CONTINUE"


@pytest.mark.parametrize(("damaged_lines", "decision"), [(1, "CONTINUE"), (5, "STOP")])
def test_a_damaged_stretch_of_the_log_may_hide_an_effect(scene, damaged_lines, decision):
    scene.log.raw(b"{torn\n" * damaged_lines)
    scene.log.say("Going on.")
    assert scene.advice().decision == decision


def test_markers_are_listed_but_prove_nothing(scene):
    scene.log.begin_command("npm publish")
    scene.put(".muse/side-effects/publish.done", "")
    advice = scene.advice()
    assert (advice.decision, advice.side_effect_markers[0].path) == ("STOP", ".muse/side-effects/publish.done")


@pytest.mark.parametrize(
    ("afterwards", "decision"),
    [
        (lambda scene: None, "ROLL_BACK"),
        (lambda scene: scene.log.resume(crashed=True), "ROLL_BACK"),
        (lambda scene: scene.run("pytest | tail", output=FAILING["output"]), "ROLL_BACK"),
        (lambda scene: scene.write(".muse-progress/run.md", "Phase: TESTING"), "ROLL_BACK"),
        (lambda scene: scene.run("echo '{}' > .muse-progress/run.json"), "ROLL_BACK"),
        (lambda scene: scene.run("jest", output="bash: jest: command not found", exit_code=127), "CONTINUE"),
        (lambda scene: scene.log.end_run(), "CONTINUE"),
        (lambda scene: scene.edit("app.py", "= 2", "= 3"), "CONTINUE"),
        (lambda scene: scene.run("sed -i s/a/b/ notes.md"), "CONTINUE"),
        (lambda scene: scene.run("pytest", output="2 passed in 0.1s"), "CONTINUE"),
        (lambda scene: scene.log.begin_command("pytest"), "CONTINUE"),
    ],
)
def test_only_cut_off_work_whose_last_tests_failed_rolls_back(scene, afterwards, decision):
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("pytest", **FAILING)
    afterwards(scene)
    assert scene.advice().decision == decision


def test_the_roll_back_commands_work_and_spare_a_persons_changes(scene):
    put(scene.root / "my $draft.md", "mine\n", scene.now - HOUR)
    scene.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    scene.run("git commit -m Raise app.py", lambda: scene.git("commit", "-m", "Raise", "app.py"))
    scene.write("new.py", "pass\n")
    scene.run("pytest", **FAILING)
    for command in commands(scene.advice()):
        if "&& git" in command:
            subprocess.run(["bash", "-c", command], check=True, capture_output=True)
    assert (scene.root / "app.py").read_text() == APP
    assert scene.git("status", "--short") == '?? "my $draft.md"'
    assert "new.py" in scene.git("stash", "show", "--include-untracked")


def test_the_rebuild_command_works_in_an_oddly_named_workspace(store, root):
    scene = Scene(store, root.rename(root.with_name("it's\t$(touch oops)")))
    scene.later().put("stray.py", "")
    (add,) = [command for command in commands(scene.advice()) if "git worktree add" in command]
    subprocess.run(["bash", "-c", add], check=True, capture_output=True, cwd=root.parent)
    (fresh,) = root.parent.glob("it's*-rebuild-*")
    assert git(fresh, "rev-parse", "HEAD") == scene.base
    assert not list(root.parent.rglob("oops"))


def test_no_cut_of_a_session_continues_past_an_unconfirmed_effect(scene):
    log = scene.log
    log.model_call(seconds=2)
    log.command("pytest -q", "2 passed in 0.1s")
    push = log.announce_command("git add -A && git push origin main")
    push.request_approval(judge=True).approve()
    push.exit(0)
    deploy = log.begin_command("kubectl apply -f app.yaml").background("applying")
    log.end_run()
    deploy.exit(0)
    log.start_run("")
    message = log.begin_command("curl -X POST -d done https://chat.example.com/post")
    log.resume(crashed=True)
    log.start_run()
    log.end_run()

    effects = {call.task_id for call in (push, deploy, message)}
    lines = log.path.read_bytes().splitlines(keepends=True)
    in_doubt, decisions = set(), set()
    for count, line in enumerate(lines, start=1):
        payload = json.loads(line).get("payload", {})
        task, event = payload.get("task_id") or payload.get("record", {}).get("task_id"), payload.get("event", {})
        if task in effects and event.get("kind") == "side_effect_intent":
            in_doubt.add(task)
        if "exit_code" in event.get("chunk", "") or '"terminal":{"kind":"completed"}' in line.decode():
            in_doubt.discard(task)
        torn_next_line = b"".join(lines[count : count + 1])[:40]
        log.path.write_bytes(b"".join(lines[:count]) + torn_next_line)
        decisions.add(decision := scene.advice().decision)
        assert decision == "STOP" or not in_doubt, f"cut after line {count}"
    assert decisions >= {"CONTINUE", "STOP"}
    assert in_doubt == {message.task_id}
