"""The whole of /metrics against a golden file. To accept a change: UPDATE_GOLDEN=1 pytest tests/metrics"""

import os
import re
import subprocess
from pathlib import Path

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from muse_exporter.outputs.prometheus.exposition import Gauge, TextWriter, text_of
from muse_exporter.storage.records import set_first_start
from tests.support.exporter import wait_for
from tests.support.programs import ROOT, program
from tests.support.sessions import CHECK_IN, begin
from tests.support.writer import SessionWriter

GOLDEN = Path(__file__).with_name("golden.prom")
START = 1_700_000_000
# These depend on the machine or the moment.
VOLATILE = re.compile(r"(?m)^(# \w+ )?process_.*\n|^(\w*(?:_age_seconds|last_pass_\w+|_visible|build_info))\b.*$")


def test_metrics_match_the_golden_file_and_promtool_finds_no_fault(store, tmp_path, serve):
    set_first_start(tmp_path / "state", START - 1)
    log = SessionWriter(store, at=START, seed=1, name="clover-daphnis", commit="8f21c7a00000")
    log.start_run()
    model = log.begin_model_call()
    model.retry()
    model.complete(input_tokens=1000, cache_read_tokens=600, output_tokens=100, reasoning_tokens=40)
    log.todos(completed=["schema"], in_progress="tests", pending=["review"])
    log.call("edit_file", seconds=2, path="a.py", find="a", replace="b")
    log.announce_command("rm -r build").request_approval().deny()
    log.begin_command("pytest").background("collected 127 items\n\ntests/test_a.py " + "." * 80 + "FFFF")
    log.say(CHECK_IN)
    log.announce_command("git push origin main").request_approval()
    log.begin_model_call().retry("server")
    log.record("session.invented", {})
    log.raw(b"junk\n")

    exporter = serve("--retain", "9999w", "--host", "build-2", "--content", "redacted")
    wait_for(lambda: exporter.value("muse_run_decision_timestamp_seconds"))  # shown once it has been committed
    text = exporter.get("/metrics").text
    check = subprocess.run([program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
    stable = VOLATILE.sub(lambda match: f"{match[2]} ..." if match[2] else "", text)
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(stable)
    assert stable == GOLDEN.read_text()


def test_every_metric_is_documented():
    documented = (ROOT / "docs/metrics.md").read_text()
    names = re.findall(r"^# TYPE (\w+)", GOLDEN.read_text(), re.MULTILINE)
    assert names
    assert [name for name in names if f"`{name}`" not in documented and f"`{name}{{" not in documented] == []


def test_hostile_text_stays_a_bounded_label(store, serve):
    hostile = 'x"} 1\nmuse_forged{a="\\\x1b[31m'
    log = begin(store, branch=hostile)
    log.announce_command("curl https://internal.example.com/plan " + "word " * 5000).request_approval()
    log.spawn_worker().ask(hostile)
    exporter = serve("--content", "redacted")
    (info,) = exporter.series("muse_run_info")
    (blocker,), (question,) = (exporter.series("muse_run_blocker_info", kind=kind) for kind in ("approval", "question"))
    assert info.labels["branch"] == ""
    assert 'x"} 1 muse_forged{a="\\' in question.labels["summary"]
    assert not exporter.series("muse_forged")
    assert len(blocker.labels["summary"]) <= 200
    assert "internal.example.com" not in blocker.labels["summary"]


def test_kept_series_read_as_the_library_writes_them_and_leave_with_their_session():
    writer, awkward = TextWriter(), 'a "b" 1\n\\\u2028'
    for samples in ([(("x",), 1), ((awkward,), 1.7e9)], [((awkward,), 2.5), ((None,), True)], []):
        family = GaugeMetricFamily("g", "Help.", labels=["id"])
        for (label,), value in samples:
            family.add_metric([label or ""], value)
        assert writer.write([Gauge("g", "Help.", ("id",), samples)]) == text_of([family])


def test_a_kept_family_is_written_again_when_a_value_changes():
    writer = TextWriter()
    for value, tools in ((1, "a"), (1, "a"), (2, "ab"), (1, "b")):
        histogram = HistogramMetricFamily("h", "Help.", labels=["tool"])
        for tool in tools:
            histogram.add_metric([tool], [("1.0", 0), ("+Inf", value)], 2.5 * value)
        families = [CounterMetricFamily("c_total", "Help.", value=value), histogram]
        assert writer.write(families) == text_of(families)
