from opentelemetry.proto.trace.v1.trace_pb2 import Span

from muse_exporter.outputs.otlp.config import load_otlp_config
from muse_exporter.settings.model import Settings
from muse_exporter.storage.database import transaction
from muse_exporter.storage.outbox import Outbox

ROOMY = 10**9


class Clock:
    def __init__(self):
        self.now = 0.0
        self.sleeps = []

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds


def config_for(url, **options):
    """Each option is the end of a variable's name, as in `COMPRESSION="gzip"`."""
    environ = {f"OTEL_EXPORTER_OTLP_{name}": str(value) for name, value in options.items()}
    return load_otlp_config(Settings(otlp_endpoint=url, host="build-2"), environ)


def span(name, padding=0):
    return Span(name=str(name), trace_state="x" * padding).SerializeToString()


def spans(count, start=0, padding=0):
    return [span(number, padding) for number in range(start, start + count)]


def numbers(received):
    return sorted(int(each.name) for each in received)


def queue(connection, encoded, now=100.0):
    with transaction(connection):
        Outbox(connection, ROOMY).add(encoded, now)


def chokes_on(name, status=500):
    return lambda request: status if any(each.name.startswith(name) for each in request.spans) else 200


def takes_up_to(size):
    return lambda request: 413 if len(request.body) > size else 200
