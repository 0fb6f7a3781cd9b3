"""Which branch a `git push` sends, so that `git push` and `git push origin main` can be seen as one effect."""

import hashlib
import re
from dataclasses import replace

from muse_exporter.model.commands import Effect
from muse_exporter.shell.arguments import Arguments
from muse_exporter.shell.rules.notation import Phrase

USUAL_BRANCH = "main"
"""Taken to be checked out where nothing names the branch."""

_HEAD = re.compile(r"HEAD|@|(?:\$\(|`)git (?:branch --show-current|(?:rev-parse|symbolic-ref) [\w -]{0,40}HEAD)[)`]")
_WHOLE_SETS = ("--tags", "--all", "--mirror")
_NOT_A_BRANCH = re.compile(r"\.[A-Za-z]\w*$|^\.|/$|\*|^(?:HEAD|@)$")
_NAMING_OPTIONS = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


def remote_of(arguments: Arguments) -> str:
    return next(iter(arguments.operands[1:]), "origin")


def with_destination(effect: Effect, arguments: Arguments) -> Effect:
    """Adds the pushed branch to the effect's identity.

    Of several refs one stands for the push, so a tag that is added on the second try does not hide the repeat.
    """
    refs = [ref.rpartition(":")[2].removeprefix("+").removeprefix("refs/heads/") for ref in arguments.operands[2:]]
    refs = refs or [name for name, _ in arguments.options if name in _WHOLE_SETS] or ["HEAD"]
    if any(map(_HEAD.fullmatch, refs)):
        return replace(_with_branch(effect, USUAL_BRANCH), follows_head=True)
    return _with_branch(effect, min(refs))


def on_branch(effects: tuple[Effect, ...], branch: str | None) -> tuple[Effect, ...]:
    """Ties each push of HEAD to `branch`, the one that is checked out."""
    return tuple(_with_branch(effect, branch) if branch and effect.follows_head else effect for effect in effects)


def sends_branch(effect: Effect, branch: str) -> bool:
    """Whether a push goes to that branch of its remote."""
    return _with_branch(effect, branch).identity == effect.identity


def _with_branch(effect: Effect, branch: str) -> Effect:
    digest = hashlib.sha256(branch.encode(errors="replace")).hexdigest()
    return replace(effect, identity=f"{effect.identity.partition(':')[0]}:{digest[:16]}", follows_head=False)


def branch_switched_to(phrase: Phrase, words: tuple[str, ...]) -> str | None:
    """The branch that a command checks out, if any. For `git switch -` and its like, a name that is no other's."""
    match phrase:
        case ("git", "checkout" | "switch" as verb):
            rest = words[words.index(verb) + 1 :]
            arguments = Arguments(rest, _NAMING_OPTIONS)
            if created := arguments.values(*_NAMING_OPTIONS):
                return created[0]
            names = ["-"] if "-" in rest else arguments.operands
            if len(names) != 1 or (verb == "checkout" and ("--" in rest or _NOT_A_BRANCH.search(names[0]))):
                return None
            return names[0].partition("/")[2] if arguments.has(("-t", "--track")) else names[0]
        case ("git", "branch") if words[-2] in ("-m", "-M"):
            return words[-1]
        case ("gh", "pr", "checkout"):
            return " ".join(words)
    return None
