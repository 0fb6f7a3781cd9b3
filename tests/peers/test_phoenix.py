"""A real OTLP backend takes our spans and understands them."""

import os
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from muse_exporter.outputs.otlp.client import probe
from tests.outputs.otlp.helpers import config_for
from tests.support.exporter import cli, unused_port, wait_for
from tests.support.programs import TOOLS, missing
from tests.support.writer import SessionWriter

pytestmark = pytest.mark.peers

OFFLINE = {
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
    "PHOENIX_ENABLE_MCP_SERVER": "false",
}


@pytest.fixture(scope="module")
def phoenix(tmp_path_factory):
    if not (TOOLS / "phoenix" / "installed").exists():
        missing("Phoenix is not installed: run scripts/install-phoenix.sh")
    folder, port = tmp_path_factory.mktemp("phoenix"), unused_port()
    place = {"PHOENIX_HOST": "127.0.0.1", "PHOENIX_PORT": str(port), "PHOENIX_WORKING_DIR": str(folder)}
    environ = {"PATH": os.environ["PATH"], "HOME": str(folder), **OFFLINE, **place}
    command = [TOOLS / "phoenix" / "bin" / "python", Path(__file__).with_name("phoenix_launcher.py")]
    with (
        (folder / "output").open("wb") as output,
        subprocess.Popen(command, env=environ, stdout=output, stderr=output) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as client,
    ):

        def is_ready():
            assert process.poll() is None, (folder / "output").read_text()
            return client.get("/healthz").is_success

        try:
            wait_for(is_ready, timeout=300)
            yield client
        finally:
            process.kill()


def test_phoenix_answers_a_probe(phoenix):
    assert probe(config_for(str(phoenix.base_url))) is None


def test_phoenix_gives_back_the_tree_of_a_run(phoenix, store):
    log = SessionWriter(store, at=time.time() - 600)
    run_id = log.start_run()
    log.model_call(seconds=2, input_tokens=900, output_tokens=40)
    push = log.announce_command("git push")
    approval = push.request_approval()
    log.advance(30)
    approval.approve()
    push.begin().exit(1)
    worker = log.spawn_worker("reviewer")
    worker.call("read_file", path="app.py", seconds=1)
    worker.report()
    log.end_run()

    result = cli("backfill", "--logs", store, "--otlp-endpoint", phoenix.base_url)
    assert result.returncode == 0, result.stderr

    def stored():
        spans = phoenix.get("/v1/projects/default/spans").json().get("data", [])
        return len(spans) >= 7 and {span["name"]: span for span in spans}

    spans = wait_for(stored, timeout=120)
    names = {span["context"]["span_id"]: name for name, span in spans.items()}
    assert {name: names.get(span["parent_id"]) for name, span in spans.items()} == {
        "invoke_agent muse": None,
        "chat muse-spark-1.3": "invoke_agent muse",
        "execute_tool bash": "invoke_agent muse",
        "wait approval": "execute_tool bash",
        "execute_tool subagent_spawn": "invoke_agent muse",
        "invoke_agent reviewer": "execute_tool subagent_spawn",
        "execute_tool read_file": "invoke_agent reviewer",
    }
    assert {span["context"]["trace_id"] for span in spans.values()} == {run_id.replace("-", "")}
    agent, chat, tool = spans["invoke_agent muse"], spans["chat muse-spark-1.3"], spans["execute_tool bash"]
    assert [span["span_kind"] for span in (agent, chat, tool)] == ["AGENT", "LLM", "TOOL"]
    assert (tool["status_code"], chat["attributes"]["llm.token_count.prompt"]) == ("ERROR", 900)
