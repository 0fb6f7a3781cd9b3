"""A batch's marks move only with its spans and counts."""

import pytest

from muse_exporter.outputs.otlp import span_output
from tests.support.sessions import encoded_spans, service
from tests.support.writer import SessionWriter

CALLS = "muse_tool_calls_total"


@pytest.fixture
def break_encoding(monkeypatch):
    """Makes `encode` raise whenever a predicate, given the span and the number of the call, holds."""

    def install(fails):
        encode, calls = span_output.encode, []

        def faulty(span):
            calls.append(span)
            if fails(span, len(calls)):
                raise MemoryError
            return encode(span)

        monkeypatch.setattr(span_output, "encode", faulty)

    return install


def five_calls(store):
    log = SessionWriter(store)
    log.start_run()
    for _ in range(5):
        log.command("ls")
    return log


def test_one_exception_loses_no_span_and_counts_nothing_twice(store, break_encoding):
    with service(store) as running:
        break_encoding(lambda span, number: number == 3)
        log = five_calls(store)
        running.settle()
        assert (running.total(CALLS), running.spans(), running.report(log).state) == (0, [], "RUNNING")
        assert [problem.path for problem in running.published.problems] == [str(log.path)]
        running.settle().settle()
        assert (running.total(CALLS), running.encoded_spans()) == (5, encoded_spans(store))
        assert (running.published.problems, running.total("muse_exporter_errors_total", stage="session")) == ((), 1)
    with service(store) as running:
        assert (running.total(CALLS), running.encoded_spans()) == (5, encoded_spans(store))


def test_what_was_held_up_at_a_stop_is_accounted_for_at_the_next_start(store, break_encoding):
    with service(store) as running:
        break_encoding(lambda span, number: number <= 2)
        log = five_calls(store)
        running.settle()
        log.command("pwd")
        assert running.settle().total(CALLS) == 0
    with service(store) as running:
        assert (running.total(CALLS), running.encoded_spans()) == (6, encoded_spans(store))


@pytest.mark.parametrize("change", ["replaced", "deleted"])
def test_a_log_that_changes_while_its_batch_is_held_up_counts_once(store, break_encoding, change):
    with service(store) as running:
        break_encoding(lambda span, number: number <= 3)
        log = five_calls(store)
        running.settle()
        if change == "deleted":
            log.path.unlink()
        else:
            log.path.write_bytes(log.path.read_bytes().replace(b"\n", b"\r\n"))
        running.settle().settle().settle().settle()
        assert (running.total(CALLS), len(running.spans()), running.published.problems) == (5, 5, ())


def test_a_span_that_can_never_be_made_costs_only_itself(store, break_encoding):
    with service(store) as running:
        break_encoding(lambda span, number: span.name == "execute_tool cursed")
        log = five_calls(store)
        log.call("cursed")
        log.command("ls")
        for _ in range(span_output.MAX_ATTEMPTS):
            running.settle()
        assert (running.total(CALLS), len(running.spans()), running.span_output.dropped["rejected"]) == (7, 6, 1)
        assert running.published.problems == ()


def test_a_silence_whose_span_fails_once_is_sent_once(store, break_encoding):
    with service(store) as running:
        five_calls(store)
        running.settle()
        break_encoding(lambda span, number: number == 1)
        assert running.settle(after=1300).spans("stale_unknown") == []
        assert len(running.settle(after=6).settle(after=6).spans("stale_unknown")) == 1
