"""Effects outside the working tree: when two attempts are the same, and how a person checks one."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from muse_exporter.model.commands import Effect
from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell.arguments import Arguments
from muse_exporter.shell.pushes import remote_of
from muse_exporter.shell.rules.effect_programs import COSMETIC_OPTIONS, COSMETIC_OPTIONS_WITH_VALUE
from muse_exporter.shell.rules.notation import Phrase, word_set
from muse_exporter.shell.rules.script_names import words_of

HOW_TO_CHECK = {
    "push": "Compare `git ls-remote` with `git rev-parse HEAD`.",
    "release": "Look for the release, its tag and its files, as with `gh release list`.",
    "publish": "Ask the registry whether it has this version.",
    "deploy": "Ask the target which version it runs, and read its history of deployments.",
    "message": "Look for the message in the channel, thread or mailbox.",
    "pull_request": "Look at the branch's pull requests, as with `gh pr status`.",
    "migration": "Ask the database which migrations or changes it holds; a part may have been applied.",
    "payment": "Look for the transaction in the provider's dashboard.",
    "http_write": "Read the resource back, or look for the request in the service's log.",
    "deletion": "List the resources, and see which are still there.",
}
_ASK_THE_TARGET = "Ask the system that it acts on whether it happened."

_COSMETIC = word_set(COSMETIC_OPTIONS)
_COSMETIC_WITH_VALUE = word_set(COSMETIC_OPTIONS_WITH_VALUE)

_TOOL_READS = word_set("get list search read fetch find query describe view show check preview validate draft plan")
_TOOL_WRITES = word_set(
    "send post reply create add update edit merge close delete remove destroy deploy publish push release pay charge "
    "refund transfer migrate apply upload notify trigger"
)
_TOOL_KINDS = {
    "deletion": word_set("delete remove destroy"),
    "payment": word_set("pay payment charge refund transfer payout invoice"),
    "message": word_set("send reply notify message email mail comment sms issue"),
    "pull_request": word_set("pull pr merge"),
    "deploy": word_set("deploy deployment"),
    "release": word_set("release"),
    "publish": word_set("publish upload"),
    "migration": word_set("migrate migration"),
    "push": word_set("push"),
}
_LOCAL_SERVERS = word_set("muse functions filesystem fs memory playwright puppeteer browser")


def make_effect(kind: str, program: str, target: Iterable[str], *, masked: bool = False) -> Effect:
    """Builds an effect whose identity is a digest of `kind` and `target`."""
    digest = hashlib.sha256("\0".join((kind, *target)).encode(errors="replace")).hexdigest()
    return Effect(kind, program, digest[:16], HOW_TO_CHECK.get(kind, _ASK_THE_TARGET), masked)


def target_of(phrase: Phrase, arguments: Arguments) -> list[str]:
    """Picks the words that stay the same between two attempts at one effect."""
    match phrase:
        case ("git", "push"):
            return [*phrase, remote_of(arguments)]
        case ("gh" | "glab", "pr" | "mr", "create"):
            # An agent words the title and the body anew each time.
            return [*phrase, *arguments.values("-R", "--repo", "-H", "--head")]
        case ("gh" | "glab", "release", "create") | ("gh" | "glab", "pr" | "mr", "merge"):
            return [*phrase, *arguments.operands[2:3], *arguments.values("-R", "--repo")]
        case ("npm" | "pnpm" | "yarn" | "bun", *_):
            return ["npm", *_without_cosmetics([word for word in arguments.words if word not in ("run", "run-script")])]
    return [*phrase, *_without_cosmetics(arguments.words)]


def _without_cosmetics(words: Sequence[str]) -> list[str]:
    arguments = Arguments([word for word in words if word.partition("=")[0] not in _COSMETIC], _COSMETIC_WITH_VALUE)
    kept = [(name, value) for name, value in arguments.options if name not in _COSMETIC_WITH_VALUE and name != "--"]
    # Sorted, since `-n prod -f a` and `-f a -n=prod` cannot be told apart without knowing every option.
    return sorted([*arguments.operands, *(part for option in kept for part in option if part)])


def effect_of_tool(tool_name: str, patterns: CommandPatterns) -> Effect | None:
    """The effect of a tool from outside Muse, such as `mcp__slack__send_message`, going by its name."""
    for kind, globs in patterns.effects.items():
        if any(fnmatchcase(tool_name, glob) for glob in globs):
            return make_effect(kind, tool_name, [tool_name])
    *servers, action = _parts_of(tool_name)
    if is_harmless_tool(tool_name, patterns) or not (servers or action.startswith("mcp_")):
        return None
    if _verb_of(action) is None or not _LOCAL_SERVERS.isdisjoint(servers):
        return None
    words = words_of(action)
    kind = next((kind for kind, signs in _TOOL_KINDS.items() if not signs.isdisjoint(words)), "http_write")
    return make_effect(kind, tool_name, [tool_name])


def is_harmless_tool(tool_name: str, patterns: CommandPatterns) -> bool:
    """Whether the user lists the tool as harmless, or its name says that it only reads."""
    is_listed = any(fnmatchcase(tool_name, glob) for glob in patterns.harmless)
    return is_listed or _verb_of(_parts_of(tool_name)[-1]) in _TOOL_READS


def _parts_of(tool_name: str) -> list[str]:
    return re.split(r"__|[./]", tool_name[:200])


def _verb_of(action: str) -> str | None:
    return next((word for word in words_of(action) if word in _TOOL_READS or word in _TOOL_WRITES), None)
