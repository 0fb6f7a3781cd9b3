"""Acts out an agent's usual steps in a log and a workspace, with plausible pauses and token counts."""

import random

from muse_exporter.demo.workspace import Workspace
from muse_exporter.demo.writer import Call, Command
from muse_exporter.demo.writer.log import Json
from muse_exporter.demo.writer.session import ParentWriter

CONTEXT_WINDOW = 120_000


class ScriptedAgent:
    """Writes each step as Muse would: a model call, then the tool call that it asks for."""

    def __init__(self, log: ParentWriter, workspace: Workspace) -> None:
        self.log = log
        self.workspace = workspace
        self._random = random.Random(workspace.branch)
        self._context = 9_000

    def think(self, seconds: float | None = None) -> None:
        self.log.model_call(self._random.uniform(4, 16) if seconds is None else seconds, **self.usage())

    def usage(self) -> Json:
        """Token counts for the next model call, from a context that grows until it is compacted."""
        cached = self._context if self._context < CONTEXT_WINDOW else 9_000
        self._context = cached + self._random.randrange(400, 3_000)
        output = self._random.randrange(120, 900)
        return {
            "input_tokens": self._context,
            "cache_read_tokens": cached,
            "output_tokens": output,
            "reasoning_tokens": output // 3,
        }

    def read(self, *paths: str) -> None:
        self.think()
        self.open_files(*paths)

    def open_files(self, *paths: str) -> None:
        for path in paths:
            self.log.call("read_file", path=path, result=self.workspace.read(path), seconds=0.04)

    def search(self, pattern: str) -> None:
        self.think()
        self.log.call("search", pattern=pattern, seconds=0.4)

    def edit(self, path: str, find: str, replace: str) -> None:
        self.think(self._random.uniform(20, 50))
        call = self.log.announce("edit_file", path=path, find=find, replace=replace)
        self._change(call, path, self.workspace.read(path).replace(find, replace, 1))

    def write(self, path: str, content: str) -> None:
        self.think(self._random.uniform(20, 50))
        self._change(self.log.announce("write_file", path=path, content=content), path, content)

    def run(self, command: str, output: str = "", *, exit_code: int = 0, seconds: float = 1.5) -> None:
        self.think()
        self.log.command(command, output, exit_code=exit_code, seconds=seconds)

    def commit(self, subject: str) -> None:
        self.think()
        call = self.log.begin_command(f'git add -A && git commit -m "{subject}"')
        self.log.advance(1.2)
        head = self.workspace.commit(subject, self.log.clock.now)
        self.log.advance(1.2)
        call.exit(0, f"[{self.workspace.branch} {(head or '')[:7]}] {subject}\n")

    def approved(self, command: str, *, after: float) -> Command:
        """Asks for approval of a command, grants it `after` some seconds, and returns the begun command."""
        self.think()
        call = self.log.announce_command(command)
        approval = call.request_approval()
        self.log.advance(after)
        approval.approve()
        return call.begin()

    def _change(self, call: Call, path: str, text: str) -> None:
        call.begin()
        self.log.advance(0.05)
        self.workspace.write(path, text, self.log.clock.now)
        call.finish()
