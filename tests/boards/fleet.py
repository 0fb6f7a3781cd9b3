"""Three real exporters that follow made-up sessions, and a real Prometheus that scrapes them.

`build-1` sees everything and exports redacted text. `laptop` has the defaults and cannot see its workspaces.
`ci-3` dies half-way, and a fourth target never answers.
"""

import os
import socket
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from muse_exporter.demo.scratch_store import ScratchStore
from tests.boards import stories
from tests.boards.boards import View
from tests.support.exporter import Exporter, cli, wait_for
from tests.support.github import REPOSITORY, GitHub
from tests.support.prometheus import prometheus, scrape_config
from tests.support.receiver import Receiver
from tests.support.repositories import git
from tests.support.writer import SessionWriter

HOSTS = ("build-1", "laptop", "ci-3")
UNNAMED_ID = "01a4c0de-5e55-4000-a000-52d07f3c9b21"
UNNAMED = "52d07f3c9b21"
STATES = {
    "clover-daphnis": "RUNNING",
    "amber-rhea": "BLOCKED",
    "cedar-janus": "BLOCKED",
    "quiet-mimas": "STALE_UNKNOWN",
    "slate-ariel": "RUNNING",
    "rusty-io": "FAILED",
    "pale-titan": "COMPLETED",
    UNNAMED: "RUNNING",
    "olive-leda": "RUNNING",
    "ashen-puck": "INTERRUPTED",
    "faded-nix": "FAILED",
}
LANES = """
[lanes.payments]
workspaces = ["*/payments"]
approval_deadline = "{short}s"

[lanes.nightly]
workspaces = ["*/infra"]
overdue_after = "{short}s"
stale_after = "{long}s"

[lanes.docs]
workspaces = ["*/handbook"]
overdue_after = "{short}s"
stale_after = "1h"

[lanes.shop]
workspaces = ["*/shop"]
budget_usd = 500
"""


@dataclass
class Fleet:
    view: View
    ids: dict
    """Session ids by name."""
    exporters: dict
    receiver: Receiver


def _cast(folder, cleanup):
    """{name: (log, story)}"""
    stage = ScratchStore(folder / "build-1", time.time(), cleanup)
    cast = {}

    def enter(name, log, story, *props):
        log.clock.go_live()
        log.start_run()
        cast[name] = log, story(log, *props)

    def elsewhere(host, name, repo, branch, story, **options):
        workspace = stage.repos / repo if host == "build-1" else folder / "unmounted" / repo
        if host == "build-1":
            workspace.mkdir()
        log = SessionWriter(folder / host / "muse", name=name, workspace=workspace, branch=branch, **options)
        enter(name or UNNAMED, log, story)

    log, actor = stage.open_session("clover-daphnis", "shop", "feat/checkout", {"app.py": "a\n"}, ago=0)
    git(stage.repos / "shop", "config", "remote.origin.url", f"git@github.com:{REPOSITORY}.git")
    enter("clover-daphnis", log, stories.runs_tests, actor.workspace)
    log, _ = stage.open_session("amber-rhea", "payments", "fix/refunds", {"app.py": "a\n"}, ago=0)
    enter("amber-rhea", log, stories.waits_for_approval)
    elsewhere("build-1", "cedar-janus", "orders", "chore/migrate", stories.checks_in)
    elsewhere("build-1", "quiet-mimas", "infra", "upgrade/network", stories.falls_silent)
    elsewhere("build-1", "slate-ariel", "handbook", "docs/on-call", stories.is_throttled)
    elsewhere("build-1", "rusty-io", "search", "feat/ranking", stories.fails)
    elsewhere("build-1", "pale-titan", "web", "deps/react", stories.completes, model="muse-spark-1.2")
    elsewhere("laptop", None, "gateway", "main", stories.runs_tests_without_a_total, session_id=UNNAMED_ID)
    elsewhere("laptop", "olive-leda", "sdk", "release/2.4", stories.works_while_a_worker_waits)
    elsewhere("laptop", "ashen-puck", "admin", "feat/audit", stories.is_cut_off)
    elsewhere("laptop", "faded-nix", "mobile", "fix/login", stories.fails)
    elsewhere("ci-3", "lost-styx", "builds", "main", stories.falls_silent)
    return cast


def _start_exporters(folder, beat, receiver, cleanup):
    (folder / "lanes.toml").write_text(LANES.format(short=2 * beat, long=4 * beat))
    flags = {"build-1": ["--config", folder / "lanes.toml", "--content", "redacted", "--otlp-endpoint", receiver.url]}
    flags["build-1"] += ["--github-repo", REPOSITORY]
    github = cleanup.enter_context(GitHub())
    github.open_pull(123, "feat/checkout", "a" * 40)
    github.add_run("a" * 40, None)
    environ, exporters = os.environ | github.environ, {}
    for host in HOSTS:
        (folder / host / "muse" / "sessions").mkdir(parents=True)
        identity = ["--host", host, "--external-url", f"http://{host}.example:19477"]
        exporter = Exporter(
            folder / host / "muse", folder / host / "state", *identity, *flags.get(host, ()), env=environ
        )
        cleanup.callback(exporter.start(wait=False).stop)
        exporters[host] = exporter
    for exporter in exporters.values():
        wait_for(lambda exporter=exporter: exporter.get("/readyz").status_code == 200, timeout=90)
    return exporters


def _scraped_since(server, moment, hosts):
    """Waits for each of the hosts to be scraped, so that a slow machine only makes the story slower."""
    fresh = f'timestamp(muse_exporter_build_info{{host=~"{"|".join(hosts)}"}}) > {moment}'
    wait_for(lambda: len(server.query(fresh)) == len(hosts), timeout=60)


def _settled_moment(server, ids):
    """A second that is over, and at which Prometheus holds the end of every story."""
    expected = {(ids[name], state) for name, state in STATES.items()}
    last_words = [
        "count(sum by (session_id) (muse_run_tests) == 84) == 2",
        "sum(muse_run_blockers) == 3",
        "sum(muse_run_acknowledged) == 1",
        'muse_run_heartbeat_state{lane="docs", state="HEARTBEAT_OVERDUE"} == 1',
        "muse_run_last_commit_timestamp_seconds",
        'muse_run_ci_state{state="pending"} == 1',
        'muse_run_progress_info{pr!=""}',
    ]

    def settled():
        moment = int(time.time()) + 1
        _scraped_since(server, moment, HOSTS[:2])
        states = [series["metric"] for series in server.query("muse_run_state == 1", time=moment)]
        waiting_for[:] = [*expected ^ {(labels["session_id"], labels["state"]) for labels in states}]
        waiting_for.extend(query for query in last_words if not server.query(query, time=moment))
        return not waiting_for and moment

    waiting_for = []
    try:
        return wait_for(settled, timeout=60)
    except AssertionError as error:
        raise AssertionError(f"the stories did not end as written: {waiting_for}") from error


@contextmanager
def running_fleet(folder, beat=1):
    """Plays the stories at `beat` seconds a step."""
    with ExitStack() as cleanup:
        receiver = cleanup.enter_context(Receiver())
        exporters = _start_exporters(folder, beat, receiver, cleanup)
        unanswered = cleanup.enter_context(socket.socket())
        unanswered.bind(("127.0.0.1", 0))
        ports = [*(exporter.port for exporter in exporters.values()), unanswered.getsockname()[1]]
        server = cleanup.enter_context(
            prometheus(folder / "prometheus", scrape_config(*(f"127.0.0.1:{port}" for port in ports)))
        )
        start, alive = int(time.time()), HOSTS
        for lead_in in (0, 0, beat / 2):  # counters need scrapes from before they move
            _scraped_since(server, time.time() + lead_in, alive)

        cast = _cast(folder, cleanup)
        for number in range(stories.BEATS):
            for _, story in cast.values():
                next(story, None)
            if number == stories.BEATS // 2:
                wait_for(lambda: server.query('muse_run_work_open and on (instance) muse_run_info{host="ci-3"}'))
                exporters["ci-3"].stop()
                alive = HOSTS[:2]
            _scraped_since(server, time.time() + beat - 1, alive)

        ids = {name: log.session_id for name, (log, _) in cast.items()}
        laptop = folder / "laptop"
        acknowledged = cli("ack", ids["faded-nix"], "--logs", laptop / "muse", "--state-dir", laptop / "state")
        assert acknowledged.returncode == 0, acknowledged.stderr
        yield Fleet(View(server, start, _settled_moment(server, ids)), ids, exporters, receiver)
