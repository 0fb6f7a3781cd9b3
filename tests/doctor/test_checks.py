import json
from types import SimpleNamespace

import pytest

from muse_exporter.doctor.local_checks import check_processes
from tests.support.exporter import cli
from tests.support.receiver import Receiver
from tests.support.writer import SessionWriter


def doctor(*flags):
    result = cli("doctor", "--json", *flags)
    return result.returncode, {finding["check"]: finding for finding in json.loads(result.stdout)["checks"]}


def test_a_healthy_set_up_passes_and_nothing_is_written(store, tmp_path):
    for version in ("1.4.13", "1.4.13", "1.2.1"):
        SessionWriter(store, version=version).start_run()
    before = set(tmp_path.rglob("*"))

    code, findings = doctor("--logs", store, "--state-dir", tmp_path / "new" / "state")

    assert code == 0
    assert findings["sessions"]["detail"] == "3 found; Muse versions: 1.4.13 (2), 1.2.1 (1)"
    assert [findings[check]["result"] for check in ("store", "records", "state")] == ["ok"] * 3
    assert [findings[check]["result"] for check in ("traces", "alertmanager")] == ["skipped"] * 2
    assert set(tmp_path.rglob("*")) == before


def test_unknown_records_and_bad_lines_are_warnings(store):
    log = SessionWriter(store)
    log.record("runtime.novelty", {})
    log.raw(b"{torn\n")
    log.start_run()

    code, findings = doctor("--logs", store)

    assert (code, findings["records"]["result"], findings["lines"]["result"]) == (0, "warning", "warning")
    assert "runtime.novelty" in findings["records"]["detail"]
    assert "session.jsonl" in findings["lines"]["detail"]


def test_a_missing_store_fails_with_its_remedy_and_the_other_checks_still_run():
    result = cli("doctor")

    first, remedy, *others = result.stdout.splitlines()
    assert result.returncode == 1
    assert first.startswith("failed   store")
    assert "--logs" in remedy
    assert [line.split()[1] for line in others if "->" not in line] == [
        "processes",
        "state",
        "traces",
        "notify",
        "alertmanager",
    ]


@pytest.mark.parametrize(("broken", "cause"), [("state", "Not a directory"), ("state/state.db", "damaged")])
def test_an_unusable_state_folder_fails(store, tmp_path, broken, cause):
    (tmp_path / broken).parent.mkdir(exist_ok=True)
    (tmp_path / broken).write_text("something else " * 100)

    code, findings = doctor("--logs", store, "--state-dir", tmp_path / "state")

    assert (code, findings["state"]["result"]) == (1, "failed")
    assert cause in findings["state"]["detail"]


@pytest.mark.parametrize(("status", "code", "result"), [(200, 0, "ok"), (401, 1, "failed")])
def test_the_trace_backend_is_asked_without_sending_a_span(store, status, code, result):
    with Receiver(answer=status) as receiver:
        exit_code, findings = doctor("--logs", store, "--otlp-endpoint", receiver.url)

    assert (exit_code, findings["traces"]["result"]) == (code, result)
    assert [request.spans for request in receiver.requests] == [[]]


def test_being_blind_to_processes_is_a_warning_with_a_remedy():
    finding = check_processes(SimpleNamespace(can_see=False))

    assert finding.result == "warning"
    assert "pid: host" in finding.remedy
