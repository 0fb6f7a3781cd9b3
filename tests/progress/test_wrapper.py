import os
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import psutil
import pytest

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.probes.processes.lock_holders import is_alive
from muse_exporter.progress.test_wrapper.reporter import WRITE_EVERY, ProgressReporter
from tests.support.exporter import EXECUTABLE, wait_for
from tests.support.progress import in_session, output_of_pytest, read_record

SUITE = """
import os, time, pytest

@pytest.mark.parametrize("number", range(12))
def test_it(number):
    while number == 8 and not os.path.exists("go"):
        time.sleep(0.02)
    assert number not in (2, 10)
"""


@pytest.fixture
def wrap(spawn, workspace, session_id):
    def start(*command, before=(), **options):
        options = {"cwd": workspace, "env": in_session(session_id), "stderr": subprocess.PIPE} | options
        return spawn(*before, EXECUTABLE, "test", "--", *command, **options)

    return start


@pytest.fixture
def counts(workspace, session_id):
    return lambda: (record := read_record(session_id, workspace)) and record.tests


@pytest.fixture
def paused_suite(wrap, workspace, counts):
    (workspace / "test_app.py").write_text(SUITE)
    wrapper = wrap(sys.executable, "-m", "pytest")
    wait_for(lambda: counts() == TestCounts(7, 1, total=12))
    return wrapper


def test_a_real_suite_is_counted_while_it_pauses_and_when_it_ends(paused_suite, workspace, counts):
    (workspace / "go").touch()
    output, errors = paused_suite.communicate()
    assert (paused_suite.returncode, errors) == (1, b"")
    assert b"2 failed, 10 passed" in output
    assert counts() == TestCounts(10, 2, total=12, finished=True)


def test_a_suite_that_is_killed_has_not_finished(paused_suite, counts):
    paused_suite.terminate()
    assert paused_suite.wait() == -signal.SIGTERM
    assert counts() == TestCounts(7, 1, total=12)


def test_bare_dots_count_where_the_command_names_their_runner(wrap, workspace, counts):
    (workspace / "test_app.py").write_text(SUITE)
    wrap(sys.executable, "-m", "pytest", "-q")
    assert wait_for(lambda: counts() == TestCounts(7, 1))


def test_input_output_and_exit_code_pass_through(wrap, counts):
    data = bytes(range(256)) * 4096
    wrapper = wrap("sh", "-c", 'cat; printf "%s|" "$@" >&2; exit 7', "sh", "--help", "--", "a b")
    assert (*wrapper.communicate(data), wrapper.returncode) == (data, b"--help|--|a b|", 7)
    assert counts() is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the environment that Python was given")
def test_the_environment_passes_through(wrap):
    environment = {"PATH": os.environ["PATH"], "LANG": "C"}
    assert wrap("env", env=environment).communicate()[0] == subprocess.check_output(["env"], env=environment)


def test_leading_assignments_set_variables_as_in_a_shell(wrap):
    assert wrap("CI=yes", "printenv", "CI").communicate()[0] == b"yes\n"


def test_joined_streams_keep_their_order(wrap):
    wrapper = wrap("sh", "-c", "for n in $(seq 200); do echo o; echo e >&2; done", stderr=subprocess.STDOUT)
    assert wrapper.communicate()[0] == b"o\ne\n" * 200


@pytest.mark.parametrize(("command", "code"), [("no-such-program", 127), ("./app.py", 126), ("/", 126), ("./plain", 5)])
def test_exit_codes_are_a_shells(wrap, workspace, command, code):
    (workspace / "plain").write_text("exit 5\n")
    (workspace / "plain").chmod(0o755)
    assert wrap(command).wait() == code


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGPIPE])
def test_death_by_a_signal_passes_through(wrap, number):
    assert wrap("sh", "-c", f"kill -{int(number)} $$").wait() == -number


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the wrapper", "to the group"])
def test_a_signal_arrives_exactly_once(wrap, send):
    script = """
import signal
numbers = [signal.SIGINT, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
print("ready", flush=True)
while signal.sigwait(numbers) == signal.SIGINT:
    print("interrupted", flush=True)
"""
    wrapper = wrap(sys.executable, "-c", script, bufsize=0)
    wrapper.stdout.readline()
    for _ in range(3):
        send(wrapper.pid, signal.SIGINT)
        assert wrapper.stdout.readline() == b"interrupted\n"
    wrapper.terminate()
    assert (wrapper.communicate()[0], wrapper.returncode) == (b"", 0)


def test_killing_the_wrapper_kills_the_command(wrap):
    wrapper = wrap("sh", "-c", "echo $$; exec sleep 60")
    command = psutil.Process(int(wrapper.stdout.readline()))
    wrapper.kill()
    wait_for(lambda: not is_alive(command))


def test_an_ignored_signal_stays_ignored(wrap):
    assert wrap("sh", "-c", "kill -HUP $$; echo survived", before=["nohup"]).communicate()[0] == b"survived\n"


def test_a_reader_that_leaves_ends_the_command_as_usual(wrap):
    wrapper = wrap("yes")
    wrapper.stdout.close()
    assert (wrapper.wait(), wrapper.stderr.read()) == (-signal.SIGPIPE, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("script", "code"), [("echo lost", 1), ("echo lost >&2", 1), ("echo lost; exit 7", 7)])
def test_output_that_cannot_be_written_is_never_a_success(wrap, script, code):
    with open("/dev/full", "wb") as full:
        assert wrap("sh", "-c", script, stdout=full, stderr=full).wait() == code


def test_output_that_nobody_reads_is_no_success_either(wrap):
    wrapper = wrap("sh", "-c", "read go; echo lost")
    wrapper.stdout.close()
    wrapper.stdin.close()
    assert wrapper.wait() == 128 + signal.SIGPIPE


def test_a_background_process_keeps_its_output_and_does_not_hold_the_wrapper(wrap):
    wrapper = wrap("sh", "-c", "exec 3<&0; (read line <&3; echo $line) & echo first")
    assert wrapper.wait() == 0
    assert wrapper.communicate(b"later\n")[0] == b"first\nlater\n"


def test_a_terminal_stays_a_terminal(wrap):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(ours, (30, 101))
    script = "import os; print(os.isatty(0), os.isatty(1), os.isatty(2), os.get_terminal_size().columns)"
    wrapper = wrap(sys.executable, "-c", script, stdin=theirs, stdout=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(100):
            shown += chunk
    assert (shown, wrapper.wait()) == (b"True True False 101\r\n", 0)


def test_closed_streams_do_not_stop_the_command(wrap):
    assert wrap("sh", "-c", "echo lost; exit 4", before=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]).wait() == 4


def test_an_unwritable_record_is_one_warning(wrap, workspace, counts):
    (workspace / ".muse-progress").touch()
    wrapper = wrap("printf", "%s", output_of_pytest("..", 9))
    assert (wrapper.communicate()[1].count(b"\n"), wrapper.returncode, counts().done) == (1, 0, 2)


def test_silence_writes_nothing_and_the_last_count_keeps_the_time_of_its_output():
    records = [ProgressRecord(0, tests=TestCounts(99))]
    reporter = ProgressReporter(lambda beat: records.append(beat.apply(records[-1])), pytest.fail)
    reporter.start(100)
    assert (records[-1].phase, records[-1].tests) == ("TESTING", None)
    reporter.feed(output_of_pytest("..", 9).encode(), 100.125)
    assert reporter.flush_if_due(100.125) == WRITE_EVERY - 0.125
    assert [reporter.flush_if_due(now) for now in (101, 1000, 10_000)] == [None] * 3
    assert (len(records), records[-1].heartbeat_at, records[-1].tests.done) == (3, 100.125, 2)
    reporter.finish(20_000, by_itself=False)
    assert records[-1].heartbeat_at == 100.125
