"""Counts the requests to a stand-in for GitHub, in a simulated hour."""

from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from benchmarks.rig import Result
from muse_exporter.durations import HOUR, MINUTE

_SESSIONS = 20
_REQUEST_LIMIT, _WRITE_LIMIT = 5000, 500


def requests(folder: Path) -> Iterator[Result]:
    """Each session is always at work, and pushes every 15 minutes. Its CI takes 10, and half of it fails."""
    # By name, since the tests have no annotations for mypy to follow.
    with import_module("tests.outputs.github.rig").Rig(folder) as rig:
        github, agents = rig.github, [rig.agent(f"feat-{number}") for number in range(_SESSIONS)]
        for number, agent in enumerate(agents):
            github.open_pull(number + 1, agent.branch)
        started_at = rig.now()
        pushed: dict[int, str] = {}
        rig.start()
        for minute in range(HOUR // MINUTE):
            for number, agent in enumerate(agents):
                agent.log.model_call()
                if (minute + number) % 15 == 0:
                    pushed[number] = agent.push()
                    github.add_run(pushed[number], None)
                elif (minute + number) % 15 == 10 and number in pushed:
                    github.check_runs[pushed[number]].clear()
                    github.add_run(pushed[number], "failure" if number % 2 else "success")
            while rig.now() < started_at + (minute + 1) * MINUTE:
                rig.wait(8)
        made, writes = github.exchanges, github.writes
        charged = sum(exchange.answer.status != 304 for exchange in made)
        times = [[write.at for write in writes if each.log.session_id in write.sent["body"]] for each in agents]
        longest = max(later - earlier for each in times for earlier, later in pairwise((*each, rig.now())))
    measure = f"requests to GitHub for {_SESSIONS} sessions in a simulated hour"
    most_requests, most_writes = _REQUEST_LIMIT // 4, _WRITE_LIMIT // 4
    yield Result(
        measure, f"{len(made):,}, of which {charged:,} count", f"{most_requests:,}", len(made) <= most_requests
    )
    yield Result("of them, writes of comments", str(len(writes)), str(most_writes), len(writes) <= most_writes)
    yield Result("the longest that a comment went unedited", f"{longest / MINUTE:.0f} min")
