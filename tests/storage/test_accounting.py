"""Each span and each increment happens once, whatever is read again."""

import shutil
import time

import pytest

from tests.support.sessions import begin, encoded_spans, service
from tests.support.writer import SessionWriter

CALLS = "muse_tool_calls_total"


def live(store, **options):
    log = SessionWriter(store, **options)
    log.start_run()
    return log


def test_history_adds_nothing_but_its_open_call_counts_when_it_ends(store):
    log = begin(store, 5)
    log.model_call()
    log.command("ls")
    call = log.begin_command("make")
    with service(store) as running:
        assert (running.total(CALLS), running.total("muse_tokens_total"), running.spans()) == (0, 0, [])
        log.clock.go_live()
        call.exit(2)
        assert running.settle().total(CALLS) == running.total(CALLS, tool="bash", outcome="error") == 1
        assert running.total("muse_tool_call_duration_seconds_sum") == pytest.approx(300, abs=30)


def test_an_old_log_copied_in_is_history_too(store):
    with service(store) as running:
        log = begin(store, 90)
        log.command("ls")
        running.settle()
        log.end_run("failed")
        assert (running.settle().total(CALLS), running.spans(), running.report(log).acknowledged) == (0, [], True)


def test_totals_survive_a_restart_and_what_happened_meanwhile_is_added(store):
    with service(store) as running:
        log = live(store)
        log.command("ls")
        running.settle()
    log.command("ls")
    log.end_run()
    other = live(store)
    other.command("ls")
    with service(store, retain=0.001) as running:
        assert (running.total(CALLS), running.total("muse_runs_total", outcome="ok")) == (3, 1)
        assert sorted(running.encoded_spans()) == sorted(encoded_spans(store))


@pytest.mark.parametrize("change", ["cut back", "replaced", "deleted and restored", "copied"])
def test_records_read_again_add_nothing(store, change):
    with service(store) as running:
        log = live(store)
        log.command("ls")
        half = log.path.read_bytes()
        log.command("ls")
        whole = log.path.read_bytes()
        running.settle()
        if change == "copied":
            shutil.copytree(log.folder, store / "sessions/2020/01/01" / log.session_id)
        elif change == "cut back":
            log.path.write_bytes(half)
        elif change == "replaced":
            log.path.write_bytes(whole.replace(b"\n", b"\r\n"))
        else:
            shutil.rmtree(log.folder)
            assert running.settle().report(log) is None
            log.folder.mkdir()
            log.path.write_bytes(whole)
        running.settle().settle()
        log.command("ls")
        assert (running.settle().total(CALLS), len(running.spans()), len(running.reports())) == (3, 3, 1)


def test_a_log_cut_back_counts_new_records_that_reuse_its_numbers(store):
    with service(store) as running:
        log = live(store)
        kept, sequence = log.path.read_bytes(), log.sequence
        log.command("ls")
        running.settle()
        log.path.write_bytes(kept)
        log.sequence = sequence
        log.command("pwd")
        assert (running.settle().total(CALLS), len({span.span_id for span in running.spans()})) == (2, 2)


def test_a_clock_that_steps_back_loses_no_count_and_hides_no_silence(store):
    log = begin(store, 1)
    with service(store) as running:
        running.settle(after=-7200)
        assert running.settle(after=1500).report(log).state == "STALE_UNKNOWN"
        log.clock.set(running.now())
        log.command("ls")
        assert (running.settle().total(CALLS), running.report(log).state) == (1, "RUNNING")


def test_a_child_that_is_bound_late_gets_its_spans_and_its_tokens_once(store):
    with service(store) as running:
        log = live(store)
        running.settle()
        with log.buffered():
            worker = log.spawn_worker()
            worker.model_call(input_tokens=70, output_tokens=0)
            assert (running.settle().total("muse_tokens_total"), running.spans()) == (70, [])
        assert (running.settle().total("muse_tokens_total"), len(running.spans("chat"))) == (70, 1)


def test_the_lines_of_a_child_that_is_bound_late_are_counted_once(store):
    with service(store) as running:
        log = live(store)
        running.settle()
        with log.buffered():
            worker = log.spawn_worker()
            worker.record("a.type.from.the.future", {})
            worker.raw(b"{torn\n")
            worker.model_call()
            running.settle()
        worker.command("ls")
        lines = sum(path.read_bytes().count(b"\n") for path in (log.path, worker.path))
        names = ("records", "unknown_records", "bad_lines")
        assert [running.settle().total(f"muse_exporter_{name}_total") for name in names] == [lines, 1, 1]


def test_a_lost_workers_open_call_is_sent_once_across_restarts(store):
    with service(store) as running:
        log = live(store)
        log.spawn_worker().begin_command("./deploy.sh")
        log.resume(crashed=True)
        assert running.settle().total(CALLS, outcome="unknown") == 1
    with service(store) as running:
        assert running.settle().total(CALLS, outcome="unknown") == 1
        assert sorted(running.encoded_spans()) == sorted(encoded_spans(store))


def test_each_silence_gets_one_span_even_across_a_restart(store):
    with service(store) as running:
        log = live(store)
        call = log.begin_command("./sync.sh")
        running.settle().settle(after=1300).settle()
    with service(store) as running:
        (span,) = running.settle(after=1400).spans("stale_unknown")
        assert span.start_time_unix_nano == span.end_time_unix_nano
        assert call.call_id.encode() in span.SerializeToString()
        call.exit(0)
        assert len(running.settle(after=1300).spans("stale_unknown")) == 2


def test_the_wait_for_approval_is_not_part_of_a_calls_duration(store):
    with service(store) as running:
        log = live(store)
        log.clock.set(log.clock.now)
        call = log.announce_command("git push")
        approval = call.request_approval()
        log.advance(300)
        approval.approve()
        call.begin()
        log.advance(4)
        call.exit(0)
        running.settle()
        assert running.total("muse_tool_call_duration_seconds_sum") == pytest.approx(4)
        assert running.total("muse_approval_wait_seconds_sum", decided_by="person") == pytest.approx(300)


def test_label_values_overflow_to_other(store):
    with service(store) as running:
        log = live(store)
        for number in range(100):
            log.call(f"mcp__tool_{number}")
        assert (running.settle().total(CALLS), running.total(CALLS, tool="other")) == (100, 61)


def test_a_silence_that_a_restart_dates_earlier_gets_no_second_span(store):
    with service(store) as running:
        log = SessionWriter(store)
        log.start_run()
        log.begin_command("./sync.sh")
        time.sleep(0.02)  # file times are coarser than the clock
        log.marker()
        running.settle().settle(after=1300)
        log.user_types("Still there?")
    with service(store) as running:
        assert len(running.settle(after=1300).spans("stale_unknown")) == 1
