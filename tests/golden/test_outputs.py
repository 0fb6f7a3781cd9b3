"""What each command and endpoint says about the stored logs."""

import hashlib
import io
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from tests.golden.harness import BEGINNING, as_text, environment, expected, read, serving, unpack_store
from tests.support.receiver import Receiver, attributes

LEVELS = ("metadata", "redacted")
SESSIONS = ("completed", "failed", "approval", "question", "check-in", "crashed", "testing", "silent")
MACHINE_DEPENDENT = ("muse_exporter_last_pass_age_seconds", "muse_exporter_evidence_visible")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("golden").resolve()
    unpack_store(folder)
    return folder


@pytest.fixture(scope="module")
def root_with_repository(tmp_path_factory):
    """The workspace `app` is a repository with an uncommitted edit. The other workspaces are missing."""
    folder = tmp_path_factory.mktemp("golden").resolve()
    unpack_store(folder, workspaces=folder)
    app = folder / "app"
    app.mkdir()
    (app / "app.py").write_text("limit = 1\n")
    author = {"NAME": "Dev", "EMAIL": "dev@example.com", "DATE": f"{BEGINNING - 3600} +0000"}
    env = environment(folder) | {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in author.items()}
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Begin"]):
        subprocess.run(["git", *arguments], cwd=app, env=env, check=True, capture_output=True)
    (app / "app.py").write_text("limit = 2\n")
    os.utime(app / "app.py", (BEGINNING + 3610, BEGINNING + 3610))
    return folder


@pytest.fixture(scope="module")
def early_state(tmp_path_factory):
    """Of a `serve` that first started before the logs began, so that everything in them counts."""
    folder = tmp_path_factory.mktemp("golden")
    (folder / "muse" / "sessions").mkdir(parents=True)
    with serving(folder, now=BEGINNING):
        return folder / "state"


def check(name, text, root):
    actual = re.sub(r" +$", "", text.replace(str(root), "<root>"), flags=re.MULTILINE)
    assert actual == expected(name, actual), name


def at_both_levels(action):
    """Each content level with what `action` returns for it. The two run side by side."""
    with ThreadPoolExecutor() as pool:
        return zip(LEVELS, pool.map(action, LEVELS), strict=True)


def test_status(root):
    for level, output in at_both_levels(lambda level: read(root, "status", "--all", "--json", "--content", level)):
        check(f"{level}/status.json", as_text(json.loads(output)), root)


def test_api_and_metrics(tmp_path, early_state):
    def scrape(level):
        root = tmp_path.resolve() / level
        unpack_store(root)
        shutil.copytree(early_state, root / "state")
        with serving(root, "--content", level, "--external-url", "http://exporter.example") as exporter:
            return root, *(exporter.get(path).raise_for_status() for path in ("/api/sessions", "/metrics"))

    for level, (root, sessions, metrics) in at_both_levels(scrape):
        check(f"{level}/api-sessions.json", as_text(sessions.json()), root)
        check(f"{level}/metrics.prom", steady(metrics.text), root)


def steady(metrics):
    """Sorts each family's samples, and leaves out the version and what measures the process or the machine."""
    families = []
    for family in re.split(r"^# HELP ", metrics, flags=re.MULTILINE)[1:]:
        if not family.startswith(("process_", "python_")):
            help_line, type_line, *samples = family.splitlines()
            if family.startswith(MACHINE_DEPENDENT):
                samples = [f"{sample.rpartition(' ')[0]} <varies>" for sample in samples]
            families.append("\n".join([f"# HELP {help_line}", type_line, *sorted(samples), ""]))
    return re.sub(r'\bversion="[^"]*"', 'version="<version>"', "".join(sorted(families)))


def of_sessions(root, command, sessions, *flags):
    """The output for each session under `metadata`, and for the crashed one under `redacted` too."""
    cases = [*(("metadata", session) for session in sessions), ("redacted", "crashed")]
    with ThreadPoolExecutor(4) as pool:
        outputs = pool.map(lambda case: read(root, command, case[1], "--content", case[0], *flags), cases)
        return {f"{level}/{command}/{session}": output for (level, session), output in zip(cases, outputs, strict=True)}


def test_trace(root):
    for name, output in of_sessions(root, "trace", ("completed", "failed", "approval", "crashed", "testing")).items():
        check(f"{name}.txt", output, root)


def test_recover_json(root_with_repository):
    for name, output in of_sessions(root_with_repository, "recover", SESSIONS, "--json").items():
        check(f"{name}.json", as_text(json.loads(output)), root_with_repository)


def test_recover_text(root):
    for name, output in of_sessions(root, "recover", ("completed", "approval", "crashed")).items():
        check(f"{name}.txt", output, root)


@pytest.mark.parametrize("level", LEVELS)
def test_backfill(root, level):
    with Receiver() as receiver:
        read(root, "backfill", "--otlp-endpoint", receiver.url, "--content", level)
    groups = [group for request in receiver.requests for group in request.message.resource_spans]
    resources = {str(sorted(without_versions(attributes(group.resource)).items())) for group in groups}
    spans = [span for body in receiver.bodies for span in fields(body, 1, 2, 2)]
    assert len(spans) == len(receiver.spans) > 0
    check(f"{level}/spans.txt", "\n".join([*sorted(resources), "", *sorted(map(describe, spans))]), root)


def without_versions(resource):
    return {key: "<version>" if key.endswith("version") else value for key, value in resource.items()}


def fields(message, number, *deeper):
    """The bytes, as sent, of nested protobuf fields. Every field on the way must be length-delimited."""
    stream = io.BytesIO(message)
    while tag := varint(stream):
        value = stream.read(varint(stream))
        if tag >> 3 == number:
            yield from fields(value, *deeper) if deeper else [value]


def varint(stream):
    value = shift = 0
    while byte := stream.read(1):
        value, shift = value | (byte[0] & 0x7F) << shift, shift + 7
        if byte[0] < 0x80:
            break
    return value


def describe(encoded):
    span = Span.FromString(encoded)
    start, end = (at / 1e9 - BEGINNING for at in (span.start_time_unix_nano, span.end_time_unix_nano))
    lines = [
        f"{span.trace_id.hex()}/{span.span_id.hex()} {span.name} sha256={hashlib.sha256(encoded).hexdigest()[:16]}",
        f"parent={span.parent_span_id.hex()} {start:.3f}..{end:.3f} {Span.SpanKind.Name(span.kind)}"
        f" {Status.StatusCode.Name(span.status.code)}",
        *(f"{key}={value!r}" for key, value in attributes(span).items()),
        *(f"event {each.name} {each.time_unix_nano / 1e9 - BEGINNING:.3f} {attributes(each)}" for each in span.events),
    ]
    return "\n  ".join(lines) + "\n"
