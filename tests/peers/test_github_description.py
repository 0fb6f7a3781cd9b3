"""What the exporter asks, and what the stand-in answers, is in GitHub's OpenAPI description."""

import json

import pytest

from muse_exporter.doctor.github_check import check_github
from muse_exporter.durations import MINUTE
from muse_exporter.outputs.github.inquiry import Inquiry
from tests.outputs.github.rig import Rig
from tests.support.github import FORBIDDEN, ROUTES
from tests.support.programs import TOOLS, missing

pytestmark = pytest.mark.peers

TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}


class Description:
    def __init__(self, document):
        self.document = document

    def resolve(self, node):
        while "$ref" in node:
            *_, section, name = node["$ref"].split("/")
            node = self.document["components"][section][name]
        return node

    def check(self, value, schema, place):
        """Every field must be described, with its type. One that is required may be left out."""
        schema = self.resolve(schema)
        if choices := schema.get("oneOf"):
            schema = self.resolve(choices[0])
        if value is None:
            assert schema.get("nullable"), place
            return
        assert isinstance(value, TYPES[schema["type"]]), place
        assert value in schema.get("enum", [value]), place
        if isinstance(value, dict):
            for name, field in value.items():
                assert name in schema["properties"], f"{place}.{name}"
                self.check(field, schema["properties"][name], f"{place}.{name}")
        elif isinstance(value, list):
            for item in value:
                self.check(item, schema["items"], f"{place}[]")

    def check_body(self, value, holder, place):
        self.check(value, self.resolve(holder)["content"]["application/json"]["schema"], place)


@pytest.fixture(scope="module")
def description():
    if not (path := next(TOOLS.glob("github/api.github.com-*.json"), None)):
        missing("GitHub's OpenAPI description is not installed: run scripts/install-github-peers.sh")
    return Description(json.loads(path.read_bytes()))


@pytest.fixture
def exchanges(tmp_path):
    """Those of a story that uses every route."""
    with Rig(tmp_path) as rig:
        github, agent = rig.github, rig.agent()
        github.branches["feat"] = sha = agent.push()
        github.open_pull(7, "renamed", sha)
        for number, conclusion in enumerate([None, "failure", "cancelled", "timed_out", *["success"] * 100]):
            github.add_run(sha, conclusion)
            github.add_run(sha, conclusion, is_workflow=True)
            github.add_status(sha, "success", "https://ci.example")
            github.add_comment(7, f"Remark {number}", "reviewer")
        rig.start(github_repo=("acme/app",))
        agent.log.end_run()
        rig.wait(MINUTE)
        github.answers["/check-runs"] = FORBIDDEN
        github.open_pull(8, "feat", sha)
        agent.log.start_run()
        agent.log.command("gh pr create --fill", "https://github.com/acme/app/pull/8")
        rig.wait(MINUTE)
        rig.start()
        check_github(rig.settings, rig.environ)
        Inquiry(rig.settings).head_of(str(agent.root), "feat")
        return github.exchanges


def test_requests_and_answers_are_as_described(description, exchanges):
    assert {(exchange.method, exchange.route) for exchange in exchanges} == set(ROUTES)
    assert {200, 201, 204, 304, 403} == {exchange.answer.status for exchange in exchanges}
    for _, method, route, query, sent, answer in exchanges:
        operation = description.document["paths"][route][method.lower()]
        parameters = {
            each["name"]: each["schema"] for each in map(description.resolve, operation.get("parameters", ()))
        }
        for name, value in query.items():
            description.check(int(value) if "page" in name else value, parameters[name], f"{route}?{name}")
        if sent is not None:
            description.check_body(sent, operation["requestBody"], route)
        if answer.status >= 400:
            description.check(answer.document, {"$ref": "#/components/schemas/basic-error"}, route)
        elif answer.status != 304:
            response = description.resolve(operation["responses"][str(answer.status)])
            assert "Link" not in answer.headers or "Link" in response["headers"], route
            if answer.document is not None:
                description.check_body(answer.document, response, route)
        for name in ("remaining", "reset"):
            if (value := answer.headers.get(f"X-RateLimit-{name.title()}")) is not None:
                description.check(
                    value, description.document["components"]["headers"][f"x-rate-limit-{name}"]["schema"], name
                )
