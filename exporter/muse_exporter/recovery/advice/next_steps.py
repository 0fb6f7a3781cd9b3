"""What a person does about each decision. The commands are printed, never run, and none of them discards work."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.advice import Interruption, InterruptionKind, NextStep, Recommendation, RepeatedEffect
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.recovery.advice.roll_back import PATHS_FILE, short_pathspecs
from muse_exporter.recovery.checks.call_evidence import CallReview
from muse_exporter.recovery.checks.session import how_it_ended
from muse_exporter.recovery.workspace.comparison import Comparison
from muse_exporter.settings.model import Settings
from muse_exporter.views import safe
from muse_exporter.views.quoting import code, command_line, exporter_command, short

_READ_THE_LOG = NextStep(
    "Make the log readable if you can. If not, check by hand every outside effect that the task could have had."
)


@dataclass(frozen=True)
class Guide:
    """Words the steps for one session. Its commands hold real ids and paths, so that they work."""

    report: SessionReport
    settings: Settings
    interruption: Interruption
    review: CallReview
    repeated: tuple[RepeatedEffect, ...]
    comparison: Comparison
    assume_stopped: bool

    def steps_for(self, decision: Recommendation) -> tuple[NextStep, ...]:
        checks = tuple(self._checks_by_hand())
        match decision:
            case Recommendation.WAIT:
                return tuple(self._wait())
            case Recommendation.STOP:
                again = NextStep("Then ask again, before you restart.", (self._exporter("recover", *self._assumed),))
                return (*checks, again) if checks else (_READ_THE_LOG,)
            case Recommendation.REBUILD:
                return (*checks, self._keep_evidence(), *self._rebuild())
            case Recommendation.ROLL_BACK:
                return (*checks, self._keep_evidence(), *self._roll_back())
            case Recommendation.CONTINUE:
                if self.interruption.kind is InterruptionKind.NONE:
                    return (NextStep("There is nothing to recover."),)
                return (self._resume(),)

    def _wait(self) -> Iterator[NextStep]:
        report = self.report
        say_stopped = self._exporter("recover", "--assume-stopped")
        if report.is_alive_at_work:
            attach = (command_line("tmux", "attach", "-t", report.tmux_pane),) if report.tmux_pane else ()
            yield NextStep("Go back to its terminal. Do not resume it: that would hang on its lock.", attach)
            yield NextStep("See what it is doing.", (self._exporter("status"),))
        elif self.interruption.live_commands:
            pids = ",".join(str(command.pid) for command in self.interruption.live_commands)
            look = command_line("ps", "-o", "pid,etime,time,comm", "-p", pids)
            yield NextStep("Do not start a second one. Let its commands finish, or end them yourself.", (look,))
            yield NextStep("Then ask again.", (self._exporter("recover", *self._assumed),))
            if not any(command.certain for command in self.interruption.live_commands):
                yield NextStep("If these are not the session's, say so.", (say_stopped,))
        else:
            look = command_line("ps", "-p", str(report.pid)) if report.pid else command_line("pgrep", "-l", AGENT.name)
            yield NextStep("Do not start a second one yet. Look for Muse on the machine that ran it.", (look,))
            yield NextStep("If it has stopped, say so.", (say_stopped,))

    def _checks_by_hand(self) -> Iterator[NextStep]:
        for call in self.review.calls:
            if call.how_to_check:
                question = f"Find out whether {code(call.summary)} took effect ({how_it_ended(call)})."
                yield NextStep(f"{question} {call.how_to_check} Then record one answer.", self._answers(call.call_id))
        for repeat in self.repeated:
            is_own = repeat.first_session_id == self.report.session_id
            first = "" if is_own else f", first in {safe.identifier(repeat.first_session_id)}"
            text = f"Find out whether {code(repeat.summary)} happened twice{first}. {repeat.how_to_check}"
            yield NextStep(f"{text} Undo a duplicate, then record that you looked.", self._answers(repeat.call_id)[:1])

    def _answers(self, call_id: str) -> tuple[str, ...]:
        return tuple(self._exporter("ack", "--call", call_id, answer) for answer in ("--happened", "--did-not-happen"))

    def _keep_evidence(self) -> NextStep:
        bundle = self._exporter("recover", *self._assumed, "--bundle", str(self._bundle))
        return NextStep("Keep the evidence.", (bundle,))

    def _rebuild(self) -> Iterator[NextStep]:
        workspace, lineage, _, root = self.comparison
        if root is None or lineage.head is None:
            base = f" at {short(workspace.base_sha)}" if workspace.base_sha else ""
            yield NextStep(f"Run this again where the workspace can be read, or make a fresh checkout{base}.")
        else:
            fresh = f"{root}-rebuild-{self._tag}"
            add = self._in_workspace("git", "worktree", "add", "-b", f"rebuild/{self._tag}", fresh, short(lineage.head))
            yield NextStep("Leave this workspace as it is, and make a fresh one from its last commit.", (add,))
        yield NextStep("Start a new session there, with the task and the prompt below.")

    def _roll_back(self) -> Iterator[NextStep]:
        workspace, lineage, files, _ = self.comparison
        commands = [self._stash()] if files.own else []
        if lineage.head != lineage.base:
            commands.append(self._in_workspace("git", "switch", "-c", f"retry/{self._tag}", short(lineage.base)))
        text = f"Set the session's work aside and go back to {short(workspace.base_sha)}. Nothing is deleted."
        yield NextStep(text, tuple(commands))
        # The old session's log would go on claiming edits that are gone.
        yield NextStep("Start a new session here, with the task and the prompt below.")

    def _stash(self) -> str:
        files = self.comparison.files
        if pathspecs := short_pathspecs(files):
            paths = ["--", *pathspecs]
        else:
            paths = [f"--pathspec-from-file={self._bundle / PATHS_FILE}", "--pathspec-file-nul"]
        stash = ("git", "stash", "push", "--include-untracked", "-m", f"{AGENT.name} {self._tag}", *paths)
        if files.must_unstage:
            return f"{self._in_workspace('git', 'reset', '-q', *paths)} && {command_line(*stash)}"
        return self._in_workspace(*stash)

    def _resume(self) -> NextStep:
        if self.report.process.liveness is Liveness.ALIVE:
            return NextStep("Muse still has the session open. Give it the prompt below in its terminal.")
        resume = self._in_workspace(*AGENT.resume_command(self.report.session_id))
        return NextStep("Resume the session, and give it the prompt below instead of the first one.", (resume,))

    @property
    def _bundle(self) -> Path:
        return self.settings.state_dir / "incidents" / self._tag

    @property
    def _tag(self) -> str:
        # Session ids begin with the time, so their ends differ more.
        return "".join(filter(str.isalnum, self.report.session_id))[-8:]

    @property
    def _assumed(self) -> tuple[str, ...]:
        return ("--assume-stopped",) if self.assume_stopped else ()

    def _in_workspace(self, *words: str) -> str:
        return f"{command_line('cd', self.comparison.workspace.path or '.')} && {command_line(*words)}"

    def _exporter(self, command: str, *arguments: str) -> str:
        return exporter_command(self.settings, command, self.report.session_id, *arguments)
