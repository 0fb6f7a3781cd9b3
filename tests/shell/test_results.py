import subprocess

import pytest

from muse_exporter.shell.results import commits_in, hides_failure, is_refusal, pull_request_in
from tests.support.commands import classify
from tests.support.programs import program

REJECTED = "To example.com:a.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs\n"
ACCEPTED = "To example.com:a.git\n   4d2e9f1..9a8b7c6  main -> main\n"


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("git push", REJECTED),
        ("git push", REJECTED.replace("main", "fix-timeout")),
        ("git push", "fatal: Authentication failed for 'https://example.com/a.git/'"),
        ("git push", "git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository."),
        ("git push", "fatal: unable to access 'https://example.com/': The requested URL returned error: 403"),
        ("git push", "fatal: unable to access 'https://example.com/': Could not resolve host: example.com"),
        ("git push && gh pr create", REJECTED),
        ("npm publish", "npm error code E403\nnpm error You cannot publish over the previously published versions"),
        (
            "gh pr create",
            'a pull request for branch "a" into branch "main" already exists:\nhttps://example.com/pull/1',
        ),
        ("curl -f -d a https://example.com", "curl: (22) The requested URL returned error: 401"),
        ("./deploy.sh", "bash: line 1: ./deploy.sh: No such file or directory"),
        ("make deploy", "make: *** No rule to make target 'deploy'.  Stop."),
        ("npm run deploy", 'npm error Missing script: "deploy"'),
    ],
)
def test_refusal(line, output):
    assert is_refusal(classify(line), output)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("git push", ""),
        ("git push", "error: failed to push some refs"),
        ("git push", "error: RPC failed; HTTP 504\nfatal: the remote end hung up unexpectedly"),
        ("git push", "Connection reset by peer"),
        ("git push", "Running the pre-push hook"),
        ("git push --all", ACCEPTED + REJECTED),
        ("git push --all", " * [new branch]      a -> a\n" + REJECTED),
        ("git push; gh release create v1", REJECTED),
        ("git push && gh pr create", "Everything up-to-date\nHTTP 401: Bad credentials"),
        ("npm publish && git push", REJECTED),
        ("curl -f -d a https://example.com", "curl: (22) The requested URL returned error: 503"),
        ("curl -d a https://example.com", "curl: (28) Operation timed out"),
        ("curl -f -d a https://example.com && curl -f https://example.com/a", "curl: (22) returned error: 404"),
        ("./deploy.sh", "Authentication failed"),
        ("./deploy.sh", "./deploy.sh: line 9: helm: command not found"),
        ("kubectl apply -f .", "service/a created\nError from server (Forbidden): no"),
        ("terraform apply", "Error: Access denied"),
        ("ls", REJECTED),
    ],
)
def test_no_refusal(line, output):
    assert not is_refusal(classify(line), output)


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("git push | tail", True),
        ("git push || true", True),
        ("git push && echo ok || echo no", True),
        ("git push; echo $?", True),
        ("git push &", True),
        ("bash -c 'git push' | cat", True),
        ("echo $(git push)", True),
        ("curl -s -d a https://example.com", True),
        ("git push", False),
        ("ls | head; git push && echo ok", False),
        ("set -euo pipefail; git push | tail; echo ok", False),
        ("curl -fsS -d a https://example.com", False),
        ("ls | tail", False),
    ],
)
def test_exit_code_0_proves_nothing_where_it_is_masked(line, masked):
    assert hides_failure(classify(line), REJECTED) is masked
    assert not hides_failure(classify(line), ACCEPTED)


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ('{"error": "no"}', True),
        ('{"ok":false}', True),
        ("502 Bad Gateway", True),
        ('{"ok": true, "error": null, "errors": [], "timeout": 30}', False),
    ],
)
def test_answers_to_curl(output, failed):
    assert hides_failure(classify("curl -d a https://example.com"), output) is failed


def test_a_commit_message_is_no_error():
    output = "[main 4d2e9f1] Fix error: retry on connection reset\n" + ACCEPTED
    assert not hides_failure(classify("git commit -m x; git push | tail"), output)


@pytest.mark.parametrize(
    ("line", "output", "number"),
    [
        ("git push && gh pr create", "https://example.com/a/b/pull/new/1x\nhttps://example.com/a/b/pull/123\n", "#123"),
        ("gh pr view", "title:\tx\nnumber:\t123\n--\nsee https://example.com/a/b/pull/7", "#123"),
        ("gh pr view --json number", '{"number":123}', "#123"),
        ("glab mr create", "https://example.com/a/-/merge_requests/123", "#123"),
        ("gh pr view 7", "https://example.com/a/b/pull/7", None),
        ("gh pr list", "https://example.com/a/b/pull/7", None),
        ("cat CHANGELOG.md", "https://example.com/a/b/pull/7", None),
    ],
)
def test_pull_request(line, output, number):
    assert pull_request_in(classify(line), output) == number


def test_an_old_log_holds_no_commit():
    assert commits_in(classify("cat old.log"), "[main 4d2e9f1] x") == []


def test_with_real_git(tmp_path):
    program("git")

    def run(line):
        identity = "export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=dev GIT_CONFIG_GLOBAL=/dev/null LC_ALL=C; exec 2>&1; "
        output = subprocess.run(["bash", "-c", identity + line], cwd=tmp_path, stdout=subprocess.PIPE, text=True).stdout
        return classify(line), output

    run("git init -q --bare remote && git init -q -b main && git remote add origin ./remote")
    ((commit, subject),) = commits_in(*run("git commit --allow-empty -m first"))
    assert subject == "first"
    assert run("git rev-parse HEAD")[1].startswith(commit)
    assert not hides_failure(*run("git push origin main | cat"))
    run("git commit --allow-empty --amend -m second")
    assert is_refusal(*run("git push origin main"))
    assert hides_failure(*run("git push origin main | cat"))
    assert not is_refusal(*run("git push origin main main:other"))
