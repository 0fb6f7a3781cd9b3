"""Describes Muse Code to the rest of the exporter."""

import re

from muse_exporter.agents.adapter import Adapter, LogReader, OnEvent, SkipListener
from muse_exporter.agents.muse.store import STORE

_BOOKKEEPING_TOOLS = ("write_todos", "request_user_input", "report_progress", "subagent_", "workflow")


def _new_reader(on_event: OnEvent, listener: SkipListener | None) -> LogReader:
    from muse_exporter.agents.muse.reader import RecordReader  # most beats read no log

    return RecordReader(on_event, listener)


MUSE = Adapter(
    name="muse",
    provider="meta",
    store=STORE,
    new_reader=_new_reader,
    process_name=re.compile(r"muse(-bin.*)?"),
    is_headless=lambda command_line: "exec" in command_line[1:],
    session_variable="MUSE_SESSION_ID",
    call_variable="MUSE_TOOL_USE_ID",
    workspace_folder=".muse",
    resume_command=lambda session_id: ("muse", "resume", session_id),
    common_tools=("bash", "read_file", "write_file", "edit_file", "search"),
    rarer_tools=("bash_input", "web_search", "web_fetch", "write_todos", "request_user_input", "subagent_spawn"),
    is_bookkeeping_tool=lambda tool: tool.startswith(_BOOKKEEPING_TOOLS) or tool.endswith("_goal"),
)
