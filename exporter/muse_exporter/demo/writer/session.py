"""A session's own records: its header, its children, and the end and return of its process."""

import random
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from muse_exporter.demo.writer.agent import AgentWriter
from muse_exporter.demo.writer.clock import Clock
from muse_exporter.demo.writer.log import new_uuid
from muse_exporter.demo.writer.task import Task

STOPPED = "cancelled by runtime client"
"""The reason for a stop on purpose and for a shutdown alike."""
ORPHANED = "resume_reconcile:orphaned_by_process_loss"


class ParentWriter(AgentWriter):
    """An agent that can have children. They share its clock."""

    def new_worker(self) -> "WorkerWriter":
        return WorkerWriter(self)

    def spawn_worker(self, role: str = "worker", objective: str = "Do a part of the task.") -> "WorkerWriter":
        """A whole `subagent_spawn` call. The worker's run is open when it returns."""
        call = self.announce("subagent_spawn", role=role, objective=objective).begin()
        worker = self.new_worker()
        worker.control("spawn_accepted", role=role, parent_run_id=self.run_id, task_id=self.new_id())
        worker.control("child_session_bound", child_session_id=worker.session_id)
        worker.control(
            "start_attested", subagent_session_id=worker.session_id, dispatched_via_tool_call_id=call.call_id
        )
        call.finish("spawned")
        worker.start_run(objective)
        return worker

    def spawn_reminder(self) -> AgentWriter:
        """A reminder agent, with its run open."""
        reminder = self.new_worker()
        task = Task(self, "reminder.agent.skill-reminder")
        task.propose()
        self.run_event(
            "memory_reminder_child_session_linked", task_id=task.task_id, child_session_id=reminder.session_id
        )
        task.close("completed")
        reminder.start_run("Decide whether to remind the agent.")
        return reminder

    def child_path(self, child_id: str) -> Path:
        return self.folder / "subagent" / child_id / "session.jsonl"


class WorkerWriter(ParentWriter):
    """Writes a subagent's log, and the records about it in its parent's."""

    def __init__(self, parent: ParentWriter) -> None:
        child_id = parent.new_id()
        super().__init__(parent.child_path(child_id), child_id, parent.clock, parent.ids, parent.model)
        self.parent = parent
        self.subagent_id = parent.new_id()

    def control(self, kind: str, /, **fields: Any) -> None:
        """A record about this worker, in its parent's log."""
        self.parent.fact(
            f"subagent.control.{kind}", "subagent_control", kind=kind, subagent_id=self.subagent_id, **fields
        )

    def report(self, summary: str = "Done.", error_kind: str | None = None) -> None:
        """Ends the worker's run, if it is open, and tells the parent."""
        if self.run_is_open:
            self.end_run("failed" if error_kind else "completed", error_kind)
        self.control("result_ready", summary=summary, error_kind=error_kind)
        self.parent.run_event("inbox_item_queued", source={"source": "subagent_result"})


class SessionWriter(ParentWriter):
    """Writes one session to `<store>/sessions/YYYY/MM/DD/<session-id>/session.jsonl`.

        log = SessionWriter(store, at=time.time() - 600, workspace="/home/dev/app", name="clover-daphnis")
        log.start_run("Fix the build.")
        log.model_call(seconds=3, input_tokens=900)
        log.call("edit_file", path="app.py", find="a", replace="b")
        log.command("make", "error: ...", exit_code=2, seconds=5)

        push = log.announce_command("git push")      # or one step at a time
        approval = push.request_approval()
        log.advance(30)
        approval.approve()
        push.begin().exit(0)

        tests = log.begin_command("pytest").background("collected 127 items")
        worker = log.spawn_worker("reviewer")        # has the same methods
        worker.report()
        log.end_run()
        tests.exit(0, "127 passed in 9.1s")

    With `at`, time stands still until `advance`, `clock.set` or a `seconds=` moves it; without, it is real time.
    A `seed` makes the ids repeat. `with log.buffered():` is for many records; `raw`, `record`, `run_event` and
    `task_event` are for odd ones. A crash writes nothing: stop writing, and perhaps `resume(crashed=True)`.
    """

    def __init__(
        self,
        store: Path,
        *,
        at: float | None = None,
        clock: Clock | None = None,
        seed: int | str | None = None,
        session_id: str | None = None,
        workspace: Path | str = "/home/dev/app",
        name: str | None = None,
        branch: str | None = "main",
        commit: str | None = None,
        model: str = "muse-spark-1.3",
        version: str = "1.4.13",
        pid: int = 4242,
        tmux_pane: str | None = None,
        header: bool = True,
    ) -> None:
        clock = clock or Clock(at)
        ids = random.Random(seed)
        session_id = session_id or new_uuid(ids)
        day = datetime.fromtimestamp(clock.now, UTC).strftime("%Y/%m/%d")
        super().__init__(store / "sessions" / day / session_id / "session.jsonl", session_id, clock, ids, model)
        self.workspace = str(workspace)
        self.version = version
        self.pid = pid
        self.tmux_pane = tmux_pane
        if header:
            with self.buffered():
                self.open()
                if branch:
                    self.observe_branch(branch, commit)
                if name:
                    self.rename(name)

    @property
    def lock_path(self) -> Path:
        return self.folder / ".session.lock"

    def write_lock_file(self, host: str | None = None) -> Path:
        """Writes the lock's body. Holding the flock is up to the caller."""
        self.lock_path.write_text(f"pid={self.pid}\n" + (f"host={host}\n" if host else ""))
        return self.lock_path

    def open(self) -> None:
        self._permission_frame()
        self.fact(
            "runtime.session.metadata",
            "metadata",
            workspace_root=self.workspace,
            model_id=self.model,
            provider_id="meta",
            build={"semver": self.version},
        )
        self._opened(resume=False)

    def observe_branch(self, branch: str, commit: str | None = None, *, dirty: bool = False) -> None:
        head = {"commit": commit[:12], "dirty": dirty} if commit else {}
        reference = {"kind": "branch", "name": branch}
        self.fact("session.workspace_branch.observed", "workspace_branch", reference=reference, vcs="git", **head)

    def rename(self, name: str) -> None:
        self.record("session.name.changed", {"session_id": self.session_id, "new_name": name})

    def end(self, exit_reason: str = "clean") -> None:
        """Records that the process ended."""
        self.fact("session.end", "session_end", session_id=self.session_id, exit_reason=exit_reason)

    def shut_down(self) -> None:
        """Cancels the open tasks and ends the process, as on SIGTERM."""
        self._cancel_tasks(STOPPED)
        self.end()

    def resume(self, *, crashed: bool = False, pid: int | None = None) -> None:
        """A new process opens the session. After a crash it cancels the open run and tasks as orphaned."""
        self.pid = pid or self.pid + 1
        with self.buffered():
            if crashed:
                self.end("crash_inferred")
            self._permission_frame()
            self._opened(resume=True)
            self.fact("session.resumed", "session_resumed", session_id=self.session_id)
            if crashed:
                self._cancel_orphans()

    def _cancel_orphans(self) -> None:
        if self.run_is_open:
            self.end_run("cancelled", ORPHANED)
        self._cancel_tasks(ORPHANED)

    def _cancel_tasks(self, reason: str) -> None:
        for task_id, run_id in self.open_tasks.items():
            self.task_event(task_id, "cancelled", run_id=run_id, reason=reason)
        self.open_tasks.clear()

    def _permission_frame(self) -> None:
        self.frame(self.envelope("runtime.session.permission_format_declared", {"format": "profile_v1"}))

    def _opened(self, *, resume: bool) -> None:
        pane = {"tmux_pane": self.tmux_pane} if self.tmux_pane else {}
        self.fact("runtime.session.route_facts", "route_facts", pid=self.pid, cwd=self.workspace, **pane)
        self.fact("session.opened.observed", "session_opened", resume=resume, security_mode="normal")
