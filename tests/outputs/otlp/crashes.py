"""Kills `serve` at random moments while sessions are written and the backend wavers, then checks the books."""

import random
import threading
import time
from collections import Counter, defaultdict

from tests.support.exporter import Exporter, cli, wait_for
from tests.support.receiver import Answer, Receiver
from tests.support.writer import SessionWriter


class Workload:
    """Writes sessions step by step, and knows what the counters must come to."""

    def __init__(self, store, seed):
        self.store = store
        self.chance = random.Random(seed)
        self.expected = Counter()
        self.sessions = [self._session() for _ in range(3)]

    def write_until(self, stop):
        while not stop.wait(0.002):
            index = self.chance.randrange(len(self.sessions))
            if next(self.sessions[index], "ended") == "ended":
                self.sessions[index] = self._session()

    def finish(self):
        for session in self.sessions:
            for _ in session:
                pass

    def _session(self):
        log = SessionWriter(self.store, seed=self.chance.getrandbits(64))
        for _ in range(self.chance.randint(1, 4)):
            log.start_run()
            yield from self._calls(log)
            if self.chance.random() < 0.3:
                worker = log.spawn_worker()
                self.expected["ok"] += 1
                yield from self._calls(worker)
                worker.report()
            log.end_run()
            self.expected["runs"] += 1
            yield
        log.end()

    def _calls(self, agent):
        for _ in range(self.chance.randint(1, 30)):
            agent.model_call(input_tokens=100, output_tokens=10)
            self.expected["tokens"] += 110
            command = agent.begin_command("./step.sh")
            yield
            exit_code = self.chance.choice([0, 0, 0, 1])
            command.exit(exit_code)
            self.expected["error" if exit_code else "ok"] += 1
            yield


def survive_kills(folder, kills, seed):
    """Asserts that every span arrives, repeats have the same bytes and counters are exact. Returns some figures."""
    chance, answers = random.Random(seed), random.Random(seed)
    store = folder / "muse"
    (store / "sessions").mkdir(parents=True)
    workload = Workload(store, seed)

    def waver(_):
        time.sleep(answers.uniform(0, 0.05))  # so that some kills fall between an acceptance and its record
        return answers.choice([*[200] * 8, 503, Answer(hang_up=True)])

    with Receiver(answer=waver) as receiver:
        exporter = Exporter(store, folder / "state", "--otlp-endpoint", receiver.url)
        try:
            exporter.start()  # what precedes the very first start is history, and is not counted
            for _ in range(kills):
                _kill_during_work(exporter, workload, chance.uniform(0.02, 0.6))
                exporter.start(wait=chance.random() < 0.7)
            receiver.answer = 200
            workload.finish()
            wanted = _backfilled(store)
            wait_for(lambda: exporter.get("/readyz").status_code == 200)
            wait_for(lambda: exporter.value("muse_exporter_spans_sent_total") >= len(wanted), timeout=120)
            wait_for(lambda: exporter.value("muse_exporter_spans_pending") == 0)
            counted = _counters(exporter)
        finally:
            exporter.stop()
    received = _forms_by_id(receiver.spans)
    assert received.keys() == wanted.keys(), f"{len(wanted.keys() - received.keys())} spans are missing"
    assert received == wanted, "a span arrived in two forms, or unlike its backfill"
    assert counted == workload.expected + Counter(sent=len(wanted)), (counted, workload.expected, len(wanted))
    return {"kills": kills, "spans": len(wanted), "repeats": len(receiver.spans) - len(wanted)}


def _kill_during_work(exporter, workload, after):
    stop = threading.Event()
    writer = threading.Thread(target=workload.write_until, args=(stop,))
    writer.start()
    try:
        time.sleep(after)
        assert exporter.process.poll() is None, exporter.output.read_text()
        exporter.stop()
    finally:
        stop.set()
        writer.join()


def _backfilled(store):
    with Receiver() as receiver:
        result = cli("backfill", "--logs", store, "--otlp-endpoint", receiver.url)
    assert result.returncode == 0, result.stderr
    return _forms_by_id(receiver.spans)


def _forms_by_id(spans):
    forms = defaultdict(set)
    for span in spans:
        forms[span.span_id].add(span.SerializeToString())
    return forms


def _counters(exporter):
    return Counter(
        ok=exporter.value("muse_tool_calls_total", outcome="ok"),
        error=exporter.value("muse_tool_calls_total", outcome="error"),
        runs=exporter.value("muse_runs_total"),
        tokens=exporter.value("muse_tokens_total"),
        sent=exporter.value("muse_exporter_spans_sent_total"),
    )
