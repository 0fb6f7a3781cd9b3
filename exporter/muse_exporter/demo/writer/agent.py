"""What any agent writes, in a main log or a child's: runs, model calls and tool calls."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from muse_exporter.demo.writer.calls import Call, Question
from muse_exporter.demo.writer.clock import Clock
from muse_exporter.demo.writer.command import Command
from muse_exporter.demo.writer.log import Json, Log
from muse_exporter.demo.writer.model_call import ModelCall


class AgentWriter(Log):
    """Writes one agent's runs, model calls and tool calls to its log."""

    def __init__(self, path: Path, session_id: str, clock: Clock, ids: random.Random, model: str) -> None:
        super().__init__(path, session_id, clock, ids)
        self.model = model
        self.run_is_open = False
        self._commands = 0

    def start_run(self, prompt: str = "Do the task.", *, run_id: str | None = None) -> str:
        """Opens a run. An empty prompt makes one that Muse started itself."""
        self.run_id = run_id or self.new_id()
        self.run_is_open = True
        self.fact(
            "run.model.configured", "run_model", model_id=self.model, run_stream={"kind": "run", "id": self.run_id}
        )
        self.run_event("started", prompt=prompt)
        return self.run_id

    def end_run(self, terminal: str = "completed", reason: str | None = None) -> None:
        self.run_is_open = False
        self.run_event("terminal", terminal=terminal, reason=reason)

    def say(self, text: str, *, commentary: bool = False) -> None:
        phase = {"phase": "commentary"} if commentary else {}
        self.run_event("assistant_message_committed", run_id=self.run_id, text=text, **phase)

    def begin_model_call(self) -> ModelCall:
        return ModelCall(self, self.model)

    def model_call(self, seconds: float = 0, **usage: Any) -> None:
        """A whole model call; `usage` is that of `ModelCall.complete`."""
        call = self.begin_model_call()
        self.advance(seconds)
        call.complete(**usage)

    def announce_batch(self, *requests: tuple[str, Json]) -> list[Call]:
        """Several (tool, arguments) in one record."""
        calls = [self._shell(args) if tool == "bash" else Call(self, tool, args) for tool, args in requests]
        self._announce(*calls)
        return calls

    def announce(self, tool: str, /, **arguments: Any) -> Call:
        return self.announce_batch((tool, arguments))[0]

    def announce_command(self, command: str, /, **arguments: Any) -> Command:
        call = self._shell({"command": command, **arguments})
        self._announce(call)
        return call

    def begin_command(self, command: str, /, **arguments: Any) -> Command:
        return self.announce_command(command, **arguments).begin()

    def call(self, tool: str, /, *, result: str = "ok", seconds: float = 0, **arguments: Any) -> Call:
        """A whole call that succeeds."""
        call = self.announce(tool, **arguments).begin()
        self.advance(seconds)
        return call.finish(result)

    def command(self, command: str, /, output: str = "", *, exit_code: int = 0, seconds: float = 0) -> Command:
        """A whole shell command."""
        call = self.begin_command(command)
        self.advance(seconds)
        return call.exit(exit_code, output)

    def ask(self, question: str, options: Sequence[str] = ("Yes", "No"), *, header: str = "Question") -> Question:
        questions = [{"header": header, "question": question, "options": [{"label": label} for label in options]}]
        call = Question(self, "request_user_input", {"questions": questions})
        self._announce(call)
        return call.ask()

    def todos(self, completed: Sequence[str] = (), in_progress: str | None = None, pending: Sequence[str] = ()) -> Call:
        groups = {"completed": completed, "in_progress": [in_progress] if in_progress else [], "pending": pending}
        items = [{"text": text, "status": status} for status, texts in groups.items() for text in texts]
        call = self.announce("write_todos", todos=items).begin(effect_records=False)
        self.run_event("todo_snapshot_updated", items=items)
        call.close("completed")
        return call.commit_result("ok")

    def _shell(self, arguments: Json) -> Command:
        self._commands += 1
        return Command(self, arguments, self._commands)

    def _announce(self, *calls: Call) -> None:
        self.run_event("assistant_tool_calls_committed", tool_calls=[call.announcement() for call in calls])
