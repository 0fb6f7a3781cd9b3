"""How `run` ends, and what it has delivered by then."""

import os
import signal
import subprocess

import psutil
import pytest

from muse_exporter.probes.processes.lock_holders import is_alive
from tests.support.exporter import cli, wait_for
from tests.support.github import REPOSITORY, Answer, GitHub
from tests.support.receiver import Receiver, attributes
from tests.support.repositories import git

ASKS = "log = opened(); log.announce_command('git push origin topic').request_approval(); wait()"
CHECK_IN = "About to: drop the table\nWhy: it is unused\nConsidered: renaming it\nIf no: I leave it"


def told(hook):
    return [(notice["alert"], notice["event"]) for notice in hook.notices]


@pytest.mark.parametrize(
    ("ending", "state", "code"),
    [
        ("log.end_run()", "COMPLETED", 0),
        (f"log.say({CHECK_IN!r}); log.end_run()", "BLOCKED", 3),
        ("log.end_run('cancelled')", "CANCELLED", 4),
        ("log.begin_command('make'); log.shut_down()", "INTERRUPTED", 4),
        ("log.begin_command('make')", "STALE_UNKNOWN", 4),
        ("log.end_run('failed'); sys.exit(7)", "FAILED", 7),
        ("os.kill(os.getpid(), 9)", "STALE_UNKNOWN", -9),
    ],
)
def test_the_exit_code_is_the_commands_or_else_the_states(run, muse, ending, state, code):
    process = run(muse(f"log = opened(); {ending}"))
    assert f" {state}: " in process.communicate()[1].splitlines()[-1]
    assert process.returncode == code


@pytest.mark.parametrize(("is_locked", "code"), [(False, 3), (True, 4)])
def test_an_exit_during_a_wait_is_judged_as_status_would(run, muse, is_locked, code):
    assert run(muse(f"opened(is_locked={is_locked}).ask('Which one?')")).wait() == code


def test_a_silence_gives_no_span(run, muse):
    with Receiver() as receiver:
        assert run(muse("opened().begin_command('make')"), "--otlp-endpoint", receiver.url).wait() == 4
    assert sorted(span.name for span in receiver.spans) == ["execute_tool bash", "invoke_agent muse"]


def test_a_failure_followed_by_an_immediate_exit_is_delivered(run, muse, hook, summary):
    script = "log = opened(); log.command('cat hush.txt'); log.end_run('failed', 'hush'); os._exit(0)"
    summary.write_text("An earlier step.")
    with Receiver() as receiver:
        process = run(muse(script), "--notify", hook.url, "--otlp-endpoint", receiver.url)
        errors = process.communicate()[1]
    assert process.returncode == 1
    assert sorted(span.name for span in receiver.spans) == ["execute_tool bash", "invoke_agent muse"]
    assert told(hook) == [("MuseRunFailed", "firing")]
    assert "headless" in hook.notices[0]["text"]
    assert summary.read_text().startswith("An earlier step.\n")
    assert "FAILED" in summary.read_text()
    assert "hush" not in summary.read_text() + errors


@pytest.mark.parametrize("is_down", [False, True])
def test_the_comment_is_written_before_the_exit_or_named_as_missed(run, muse, tmp_path, monkeypatch, is_down):
    git(tmp_path, "init", "-b", "topic")
    git(tmp_path, "remote", "add", "origin", f"https://github.com/{REPOSITORY}")
    git(tmp_path, "commit", "--allow-empty", "-m", "Start")
    with GitHub() as github:
        github.open_pull(7, "topic", git(tmp_path, "rev-parse", "HEAD"))
        github.answers = {"": Answer(503)} if is_down else {}
        for name, value in github.environ.items():
            monkeypatch.setenv(name, value)
        process = run(muse("opened(branch='topic').end_run()"), "--github-repo", REPOSITORY, "--github-comment")
        errors = process.communicate()[1]
    assert (process.returncode, "Not delivered: any comment in acme/app" in errors) == (0, is_down)
    assert ["COMPLETED" in body for body in github.bodies(7)] == ([] if is_down else [True])


def test_a_long_run_that_is_over_when_it_is_found_is_told_as_finished(run, muse, hook):
    process = run(muse("log = opened(at=time.time() - 600); log.advance(590); log.end_run()"), "--notify", hook.url)
    assert (process.wait(), told(hook)) == (0, [("MuseRunFinished", "firing")])


@pytest.mark.parametrize(("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_cancelled_job_is_interrupted_and_its_wait_is_not_cleared(run, muse, hook, summary, send, number):
    process = run(muse(ASKS), "--notify", hook.url, "--notify-after", "0.1s")
    waiting = wait_for(lambda: hook.notices)[0]
    assert "Nobody can answer a headless run" in waiting["text"]
    assert "terminal" not in waiting["text"]
    send(process.pid, number)
    assert " INTERRUPTED: " in process.communicate()[1]
    assert process.returncode == 128 + number
    assert told(hook) == [("MuseRunBlocked", "firing"), ("MuseRunInterrupted", "firing")]
    assert hook.notices[1]["id"] == waiting["id"]
    assert "INTERRUPTED" in summary.read_text()


def test_a_cancellation_is_told_while_the_command_ignores_it(run, muse, hook):
    script = "log = opened(); signal.signal(15, signal.SIG_IGN); log.begin_command('make'); print(flush=True); wait()"
    with Receiver() as receiver:
        process = run(muse(script), "--notify", hook.url, "--otlp-endpoint", receiver.url)
        process.stdout.readline(), process.stdout.readline()
        process.terminate()
        wait_for(lambda: hook.notices and receiver.named("execute_tool"))
    assert told(hook) == [("MuseRunInterrupted", "firing")]
    assert attributes(receiver.named("execute_tool")[0])["muse.outcome"] == "unknown"
    assert process.poll() is None


def test_fail_when_blocked_ends_its_own_child_and_tells_it_as_blocked(run, muse, spawn, hook, summary):
    other = spawn(*muse(ASKS))
    other.stdout.readline()
    wrapper = ["sh", "-c", '(setsid sleep 100 >/dev/null 2>&1 & echo $!); "$@"; exit 9', "sh", *muse(ASKS)]
    process = run(wrapper, "--fail-when-blocked", "0.2s", "--notify", hook.url)
    detached = psutil.Process(int(process.stdout.readline()))
    errors = process.communicate()[1]
    assert process.returncode == 3
    assert "It asked for approval of `git push origin topic`." in errors
    assert told(hook) == [("MuseRunBlocked", "firing")]
    assert "ended without an answer" in hook.notices[0]["text"]
    assert "BLOCKED" in summary.read_text()
    assert not is_alive(detached)
    assert other.poll() is None


def test_an_ask_can_be_answered_until_the_time_is_up(run, muse):
    script = """
import subprocess
log = opened()
ask = [os.path.dirname(sys.executable) + "/muse-exporter", "ask", "--session", log.session_id]
for action in ("deploy", "drop the table"):
    call = log.begin_command("muse-exporter ask")
    call.exit(subprocess.call([*ask, "--about-to", action, "--why", "a", "--considered", "b", "--if-no", "c"]))
"""
    process = run(muse(script), "--fail-when-blocked", "8s")
    session_id = process.stdout.readline().strip()
    assert any(" BLOCKED: " in line for line in process.stderr)
    assert cli("answer", session_id, "yes").returncode == 0
    assert "About to: drop the table" in process.stderr.read()
    assert (process.wait(), "Answer: yes" in process.stdout.read()) == (3, True)


@pytest.mark.parametrize(("flags", "is_shown"), [((), False), (("--content", "redacted"), True)])
def test_a_ci_log_follows_the_content_level_and_is_given_no_command(run, muse, monkeypatch, flags, is_shown):
    monkeypatch.setenv("CI", "true")
    question = "Which database?\n::error file=a::boom\n  ::add-mask::x ##[group]y\r::stop-commands::z"
    process = run(muse(f"opened().ask({question!r}); wait()"), "--fail-when-blocked", "0s", *flags)
    errors = process.communicate()[1]
    assert ("Which database?" in errors) is is_shown
    assert all(line.startswith("muse-exporter: ") for line in errors.splitlines())
    assert not any(command in errors for command in ("::error", "::add-mask", "::stop-commands", "##["))


def test_outputs_that_fail_are_named_and_do_not_fail_the_work(run, muse, hook, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "no" / "summary.md"))
    hook.answer = lambda: 503
    with Receiver(answer=503) as receiver:
        flags = "--notify", hook.url, "--finished-after", "1s", "--otlp-endpoint", receiver.url
        script = "log = opened(at=time.time() - 9); log.advance(5); log.end_run()"
        process = run(muse(script), *flags, "--state-dir", "/dev/null/state")
        assert any(" COMPLETED: " in line for line in process.stderr)
        wait_for(lambda: not any("exec" in each.cmdline()[2:3] for each in psutil.Process(process.pid).children()))
        process.terminate()  # cuts the time for delivery short
        errors = process.stderr.read()
    assert process.wait() == 0
    for missed in ("1 span to http://127.0.0.1", "a notification to http: ", "the report to $GITHUB_STEP_SUMMARY"):
        assert f"Not delivered: {missed}" in errors
    assert "hush" not in errors


def test_a_full_disk_costs_only_the_spans(muse, spawn, hook):
    no_writes = "import resource, signal, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1)); "
    exporter = [muse("")[0], "-B", "-c", no_writes + "from muse_exporter.cli.main import main; main()"]
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1)); opened().end_run('failed')"
    with Receiver() as receiver:
        flags = "--notify", hook.url, "--otlp-endpoint", receiver.url
        process = spawn(*exporter, "run", *flags, "--", *muse(script), stderr=subprocess.PIPE, text=True)
        assert "Not delivered: spans" in process.communicate()[1]
    assert (process.returncode, told(hook)) == (1, [("MuseRunFailed", "firing")])


def test_input_and_output_pass_through_and_a_missing_session_is_said(run):
    process = run(["sh", "-c", "cat; echo oops >&2"])
    output, errors = process.communicate("one\ntwo")
    assert (output, process.returncode) == ("one\ntwo", 4)
    assert errors.startswith("oops\nmuse-exporter: The command wrote no session")


def test_a_wrong_setting_or_command_is_refused_before_anything_runs(tmp_path):
    for flags in (["--fail-when-blocked", "soon"], ["--notify", "ntfy://"], ["--github-comment"]):
        assert cli("run", *flags, "--", "touch", tmp_path / "ran").returncode == 2
    assert not (tmp_path / "ran").exists()
    assert cli("run", "--", "no-such-muse").returncode == 127
