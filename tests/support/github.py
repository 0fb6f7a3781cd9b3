"""A stand-in for the part of GitHub's REST API that the exporter uses, with its pages, ETags and rate limit.

Its answers leave out what the exporter does not read. tests/peers/test_github_description.py checks them, and the
requests, against GitHub's OpenAPI description.
"""

import json
import re
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from muse_exporter.durations import HOUR, format_instant

TOKEN = "stand-in-token"
REPOSITORY = "acme/app"
LIMIT = 5000
_REPO = "/repos/{owner}/{repo}"
ROUTES = {
    ("GET", "/user"): "_user",
    ("GET", _REPO): "_repository",
    ("GET", _REPO + "/branches/{branch}"): "_branch",
    ("GET", _REPO + "/pulls"): "_list_pulls",
    ("GET", _REPO + "/pulls/{pull_number}"): "_pull",
    ("GET", _REPO + "/commits/{commit_sha}/pulls"): "_pulls_of_commit",
    ("GET", _REPO + "/commits/{ref}/check-runs"): "_check_runs",
    ("GET", _REPO + "/commits/{ref}/status"): "_status",
    ("GET", _REPO + "/actions/runs"): "_workflow_runs",
    ("GET", _REPO + "/issues/{issue_number}/comments"): "_list_comments",
    ("POST", _REPO + "/issues/{issue_number}/comments"): "_create_comment",
    ("GET", _REPO + "/issues/comments/{comment_id}"): "_comment",
    ("PATCH", _REPO + "/issues/comments/{comment_id}"): "_edit_comment",
    ("DELETE", _REPO + "/issues/comments/{comment_id}"): "_delete_comment",
}


class Answer(NamedTuple):
    status: int
    document: object = None
    headers: Mapping = MappingProxyType({})


class Exchange(NamedTuple):
    at: float
    method: str
    route: str | None
    """The path as the OpenAPI description writes it."""
    query: dict
    sent: object
    answer: Answer


FORBIDDEN = Answer(403, {"message": "Resource not accessible by personal access token"})
NOT_FOUND = Answer(404, {"message": "Not Found"})


class GitHub:
    """One repository. `answers` replaces the answer to each route that ends with a key; the key "" takes all."""

    def __init__(self, clock=time.time):
        self.clock, self.login, self.remaining, self.resets_at = clock, "octocat", LIMIT, int(clock()) + HOUR
        self.pulls, self.comments, self.branches, self.answers, self.exchanges = {}, {}, {}, {}, []
        self.check_runs, self.statuses, self.workflow_runs = (defaultdict(list) for _ in range(3))
        self.loses_next_write = False
        self._ids, self.lock = count(1000), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github, self._server.block_on_close = self, False
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environ = {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": TOKEN}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def open_pull(self, number, branch, sha="0" * 40, *, source=REPOSITORY, state="open", at=None):
        head = {"ref": branch, "sha": sha, "repo": {"full_name": source}}
        base = {"ref": "main", "sha": "1" * 40, "repo": {"full_name": REPOSITORY}}
        opened = format_instant(at or self.clock())
        self.pulls[number] = {"number": number, "state": state, "head": head, "base": base, "created_at": opened}

    def add_comment(self, number, body, login):
        comment = {"id": next(self._ids), "body": body, "user": {"login": login}}
        comment |= {"issue_url": f"{self.url}/issues/{number}", "updated_at": format_instant(self.clock())}
        self.comments[comment["id"]] = comment
        return comment

    def add_run(self, sha, conclusion, name="test", *, is_workflow=False):
        """A check run or a workflow run, which is under way without a conclusion."""
        run = {"id": next(self._ids), "name": name, "status": "completed" if conclusion else "in_progress"}
        run |= {"conclusion": conclusion, "html_url": f"https://github.example/runs/{name}"}
        if is_workflow:
            self.workflow_runs[sha].append(run | {"workflow_id": 1, "event": "push"})
        else:
            self.check_runs[sha].append(run)

    def add_status(self, sha, state, url=None):
        self.statuses[sha].append({"state": state, "target_url": url})

    def bodies(self, number):
        return [comment["body"] for comment in self._comments_on(number)]

    @property
    def writes(self):
        return [exchange for exchange in self.exchanges if exchange.method != "GET"]

    def receive(self, method, target, headers, body):
        url, sent = urlsplit(target), json.loads(body) if body else None
        query = dict(parse_qsl(url.query))
        route, arguments = _match(method, url.path)
        with self.lock:
            answer = next((given for end, given in self.answers.items() if (route or "").endswith(end)), None)
            answer = answer or self._within_limit(headers, lambda: self._serve(method, route, arguments, query, sent))
            self.exchanges.append(Exchange(self.clock(), method, route, query, sent, answer))
            if method != "GET" and self.loses_next_write:
                self.loses_next_write = False
                return None
        return answer

    def _within_limit(self, headers, serve):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return Answer(401, {"message": "Bad credentials"})
        if self.clock() >= self.resets_at:
            self.remaining, self.resets_at = LIMIT, int(self.clock()) + HOUR
        answer = serve() if self.remaining else Answer(403, {"message": "API rate limit exceeded"})
        etag = f'"{sha256(json.dumps(answer.document).encode()).hexdigest()}"'
        if answer.status == 200 and headers["If-None-Match"] == etag:
            answer = Answer(304)
        else:
            self.remaining = max(0, self.remaining - 1)
        limits = {"X-RateLimit-Remaining": self.remaining, "X-RateLimit-Reset": self.resets_at}
        return answer._replace(headers={**answer.headers, **limits, "ETag": etag})

    def _serve(self, method, route, arguments, query, sent):
        if route is None or (route != "/user" and "/".join(arguments[:2]) != REPOSITORY):
            return NOT_FOUND
        try:
            return getattr(self, ROUTES[method, route])(*arguments[2:], sent or query)
        except KeyError:
            return NOT_FOUND

    def _page(self, items, query, key=None, *, has_link=True):
        size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        page = items[(number - 1) * size : number * size]
        # A client that followed this address would be answered 404.
        link = {"Link": f'<{self.url}/elsewhere>; rel="next"'} if has_link and number * size < len(items) else {}
        return Answer(200, {"total_count": len(items), key: page} if key else page, link)

    def _user(self, _):
        return FORBIDDEN if self.login.endswith("[bot]") else Answer(200, {"login": self.login})

    def _repository(self, _):
        return Answer(200, {"full_name": REPOSITORY})

    def _branch(self, name, _):
        return Answer(200, {"name": name, "commit": {"sha": self.branches[name]}})

    def _list_pulls(self, query):
        pulls = (pull for pull in self.pulls.values() if query["state"] in ("all", pull["state"]))
        return self._page([pull for pull in pulls if query["head"] == f"acme:{pull['head']['ref']}"], query)

    def _pull(self, number, _):
        return Answer(200, self.pulls[int(number)])

    def _pulls_of_commit(self, sha, query):
        return self._page([pull for pull in self.pulls.values() if pull["head"]["sha"] == sha], query)

    def _check_runs(self, sha, query):
        return self._page(self.check_runs[sha], query, "check_runs")

    def _workflow_runs(self, query):
        return self._page(self.workflow_runs[query["head_sha"]][::-1], query, "workflow_runs")

    def _status(self, sha, query):
        answer = self._page(self.statuses[sha], query, "statuses", has_link=False)
        states = {status["state"] for status in self.statuses[sha]}
        combined = "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending"
        return answer._replace(document={**answer.document, "state": combined})

    def _comments_on(self, number):
        return [each for each in list(self.comments.values()) if each["issue_url"].endswith(f"/{number}")]

    def _list_comments(self, number, query):
        return self._page(self._comments_on(number), query)

    def _create_comment(self, number, sent):
        return Answer(201, self.add_comment(number, sent["body"], self.login))

    def _comment(self, comment_id, _):
        return Answer(200, self.comments[int(comment_id)])

    def _edit_comment(self, comment_id, sent):
        self.comments[int(comment_id)] |= {"body": sent["body"], "updated_at": format_instant(self.clock())}
        return Answer(200, self.comments[int(comment_id)])

    def _delete_comment(self, comment_id, _):
        del self.comments[int(comment_id)]
        return Answer(204)


def _match(method, path):
    for route_method, route in ROUTES:
        pattern = re.sub(r"\{\w+\}", "([^/]+)", route.replace("{branch}", "(.+)"))
        if route_method == method and (match := re.fullmatch(pattern, path)):
            return route, [unquote(part) for part in match.groups()]
    return None, []


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.github.receive(self.command, self.path, self.headers, body)
        if answer is None:
            self.close_connection = True
            return
        content = b"" if answer.document is None else json.dumps(answer.document).encode()
        self.send_response(answer.status)
        for header in {"Content-Type": "application/json", "Content-Length": len(content), **answer.headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815 (the base class names them)

    def log_message(self, *_):
        pass
