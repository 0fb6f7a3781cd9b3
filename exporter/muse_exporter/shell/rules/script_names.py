"""Guesses what a script or target does from its name: `deploy.sh`, `test:unit`, `integrationTest`."""

import re

from muse_exporter.shell.rules.actions import CHECKS, EDITS, LOCAL, SERVES, TESTS, UNKNOWN, Action, Role, effect
from muse_exporter.shell.rules.notation import phrases

_VERBS = {
    TESTS: "test tests unittest unittests runtests runtest pytest spec specs rspec jest vitest e2e",
    CHECKS: "build compile assemble lint check checks typecheck tsc mypy vet clippy verify validate bench benchmark",
    EDITS: "format fmt fix",
    LOCAL: "install clean",
    UNKNOWN: "setup prepare generate gen create new make update seed get fetch download parse show print",
    effect("push"): "push",
    effect("release"): "release",
    effect("publish"): "publish upload",
    effect("deploy"): "deploy redeploy rollout ship provision",
    effect("message"): "notify send announce",
    effect("migration"): "migrate migration migrations rollback",
    effect("payment"): "charge refund payout pay",
    effect("deletion"): "destroy undeploy",
}
_ACTION_BY_VERB = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}
_FALLBACKS = {
    **dict.fromkeys(("dev", "serve", "server", "start", "preview", "storybook", "runserver", "devserver"), SERVES),
    **dict.fromkeys(("all", "docs", "doc", "ci", "package", "dist", "bundle", "types"), CHECKS),
    **dict.fromkeys(("coverage", "cov"), TESTS),
}
"""These count only where no verb does: `deploy:dev` is no server."""

PREPARING_WORDS = frozenset(
    ("dry", "dryrun", "plan", "status", "check", "list", "diff", "notes", "validate", "verify", "lint", "help", "local")
) | {"generate", "create", "make", "new", "build", "info", "show", "history", "utils", "helpers"}
"""After an effect's verb, these say that it only looks or prepares."""

_LEADS_UP_TO = set(phrases("build push|deploy|publish|upload, create|make release"))
_NOT_A_SUITE = frozenset(("setup", "deps", "compile", "classes", "clean", "report", "env"))
_WORD = re.compile(r"e2e|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:200])]


def actions_of_name(name: str) -> list[Action]:
    """The action that a name suggests, or several for one like `build-and-deploy`."""
    return [_action_of(words_of(part)) for part in re.split(r"[-_:]and[-_:]", name, maxsplit=3)]


def _action_of(words: list[str]) -> Action:
    if "watch" in words:
        return SERVES
    for position, word in enumerate(words):
        if action := _ACTION_BY_VERB.get(word):
            rest = words[position + 1 :]
            if rest and (word, rest[-1]) in _LEADS_UP_TO:
                continue
            if action.role is Role.EFFECT and not PREPARING_WORDS.isdisjoint(rest):
                return UNKNOWN
            if action is TESTS and rest and rest[-1] in _NOT_A_SUITE:
                return UNKNOWN
            return CHECKS if action is EDITS and "check" in rest else action
    return next((_FALLBACKS[word] for word in words if word in _FALLBACKS), UNKNOWN)
