"""Commands whose environment cannot be read, as on macOS and under AppArmor."""

import os
import sys
import time

import psutil
import pytest

from muse_exporter.probes.processes import LoggedCommand, ProcessProbe
from tests.recovery.scene import check, commands
from tests.support.exporter import wait_for

LINE = "echo started; sleep 600; make"


def raising(error):
    def refuse(*_):
        raise error

    return refuse


HIDINGS = {
    "Apple's own program": {"environ": lambda _: {}},
    "SystemError": {"environ": raising(SystemError())},
    "AppArmor": dict.fromkeys(("environ", "cwd"), raising(psutil.AccessDenied())),
}


@pytest.fixture
def hide(monkeypatch):
    """Changes psutil's answers about the processes that this test starts."""
    first = psutil.Process().children(recursive=True)

    def patch(**answers):
        for name, answer in answers.items():
            real = getattr(psutil.Process, name)

            def method(process, answer=answer, real=real):
                is_ours = process not in first and psutil.Process() in process.parents()
                return answer(process) if is_ours else real(process)

            monkeypatch.setattr(psutil.Process, name, method)

    return patch


@pytest.fixture
def lose(scene):
    """Logs a command that begins now, and whose Muse is then lost."""

    def begin(line):
        scene.later(time.time() - scene.now).log.begin_command(line)
        scene.log.resume(crashed=True)

    return begin


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_shell_is_known_by_its_command_line(scene, lose, spawn, hide, hiding):
    lose(LINE)
    shell = spawn("sh", "-c", LINE, cwd=scene.root)
    shell.stdout.readline()
    hide(**HIDINGS[hiding])
    advice = scene.advice(assume_stopped=True)
    assert (advice.decision, check(advice, "work_stopped").result) == ("WAIT", "failed")
    assert [(live.pid, live.summary) for live in advice.interruption.live_commands] == [(shell.pid, LINE)]


@pytest.mark.parametrize("line", ["cd lib && sleep 600", "nohup /bin/sleep 600 > out.log"])
def test_a_program_that_took_its_shells_place_is_known_too(scene, lose, spawn, hide, line):
    lose(line)
    spawn("sleep", "600", cwd=scene.root / "lib")
    hide(environ=lambda _: {})
    assert scene.advice(assume_stopped=True).decision == "WAIT"


@pytest.mark.parametrize("more", [{}, dict.fromkeys(("cmdline", "name"), raising(SystemError()))])
def test_another_program_in_the_workspace_is_unknown_until_a_person_says_otherwise(scene, lose, spawn, hide, more):
    lose("make")
    child = spawn("sleep", "600", cwd=scene.root)
    hide(environ=lambda _: {}, **more)
    advice = scene.advice(assume_stopped=False)
    assert (advice.decision, check(advice, "work_stopped").result) == ("WAIT", "unknown")
    assert f"pid {child.pid}" in advice.reasons[0]
    assert ["--assume-stopped" in command for command in commands(advice)] == [False, False, True]
    assert scene.advice(assume_stopped=True).decision == "CONTINUE"


def test_a_process_from_before_the_command_is_not_the_command(scene, spawn, hide):
    spawn("sh", "-c", LINE, cwd=scene.root)
    scene.later(time.time() + 10 - scene.now).log.begin_command(LINE)
    hide(environ=lambda _: {})
    assert scene.advice().interruption.live_commands == ()


def test_a_process_in_another_folder_or_at_a_persons_prompt_is_not_the_command(scene, lose, spawn, hide, tmp_path):
    lose(LINE)
    spawn("sh", "-c", LINE, cwd=tmp_path)
    prompt = spawn("sh", cwd=scene.root, bufsize=0)
    prompt.stdin.write(b"sleep 600\n")
    wait_for(lambda: [child for child in psutil.Process(prompt.pid).children() if child.name() == "sleep"])
    hide(environ=lambda _: {})
    assert scene.advice(assume_stopped=False).decision == "CONTINUE"


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("is_the_command", [True, False])
def test_a_hidden_commands_child_gives_a_heartbeat(spawn, hide, tmp_path, hiding, is_the_command):
    burn = "print(flush=True); input()\nimport time\nwhile time.process_time() < 0.25: pass\nprint(flush=True); input()"
    (tmp_path / "burn.py").write_text(burn)
    (tmp_path / "build").write_text(f"{sys.executable} burn.py; exit")
    logged = [LoggedCommand("call_1", "sh build" if is_the_command else "make", (str(tmp_path),), time.time())]
    shell = spawn("sh", "build", cwd=tmp_path, bufsize=0)
    hide(**HIDINGS[hiding])
    probe = ProcessProbe("host")
    for now in (1000, 1001):
        shell.stdout.readline()
        probe.refresh(now)
        active_at = probe.observe("session", tmp_path, logged, now).cpu_active_at
        shell.stdin.write(b"\n")
    assert (active_at == 1001) == is_the_command


@pytest.mark.parametrize("error", [SystemError, RuntimeError])
@pytest.mark.parametrize("method", ["environ", "cmdline", "name", "open_files", "cwd", "status", "cpu_times", "uids"])
def test_a_fault_in_psutil_neither_raises_nor_loses_a_command(scene, spawn, hide, tmp_path, method, error):
    call = scene.log.begin_command("sleep 600")
    ids = {"MUSE_SESSION_ID": scene.log.session_id, "MUSE_TOOL_USE_ID": call.call_id}
    sleeper = spawn("sleep", "600", cwd=scene.root, env=os.environ | ids)
    scene.log.write_lock_file("host").write_text(f"pid={sleeper.pid}\n")
    hide(**{method: raising(error())})
    without_proc = ProcessProbe("host", proc=tmp_path / "none")
    seen = without_proc.observe(scene.log.session_id, scene.log.folder, [LoggedCommand(call.call_id)], time.time() + 60)
    assert (seen.liveness == "unknown") == (method == "open_files")
    assert scene.advice().decision == "WAIT"
