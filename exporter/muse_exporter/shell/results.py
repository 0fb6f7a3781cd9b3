"""Reads from a command's output whether its effects happened, and the commit or pull request that it made."""

import re

from muse_exporter.model.commands import Command, Effect
from muse_exporter.shell.rules.notation import word_set
from muse_exporter.shell.rules.script_names import actions_of_name
from muse_exporter.test_counts.lines import without_escapes

READ_AT_EACH_END = 32 * 1024
LINES_OF_A_REFUSAL = 12


def _any_of(*patterns: str) -> str:
    """One pattern, left for `re` to compile on first use, since most runs meet no outside effect."""
    return "(?im)" + "|".join(patterns)


_OUTCOME_UNKNOWN = _any_of(
    r"timed out|(?<![-/\w\"])timeout\b(?![-/\"])|deadline exceeded|connection (?:was )?(?:reset|closed|aborted|lost)",
    r"broken pipe|hung up",
    r"unexpected (?:eof|disconnect)|early eof|empty reply|socket hang up|ECONNRESET|ETIMEDOUT|EPIPE|RPC failed",
    r"(?:http\S{0,9}|error|status|code)[\": ]{1,4}E?5\d\d\b|remote failure|failed to report status",
    r"internal server error|bad gateway|service unavailable|^(?:killed|terminated)\b",
)
_PUSHED = _any_of(
    r"^[ +]*[0-9a-f]{4,64}\.{2,3}[0-9a-f]{4,64} +\S+ -> (?!origin/)|^Everything up-to-date",
    r"^ *[*-] \[(?:new [a-z]+|deleted)\](?!.* -> origin/)|^[ +*-]\t\S*:refs/",
)
_ACCEPTED = _any_of(
    r"^\S+ (?:created|configured|deleted|patched)$|: (?:creation|modifications|destruction) complete|^\+ \S+@\d",
    r"running upgrade|^ *applying |^(?:INSERT|UPDATE|DELETE) \d|^(?:CREATE|ALTER|DROP) [A-Z]+$|^upload: |: pushed$",
    r"(?<!exists:\n)^https://\S+$|^view at:|^HTTP/[\d.]+ 2\d\d|^ *(?:uploaded|published|deployed|sent)\b",
)
_PUSH_REFUSED = _any_of(
    r"\[(?:remote )?rejected\]|updates were rejected|src refspec .{0,200} does not match|has no upstream branch",
    r"does not appear to be a git repository|repository .{0,200}not found|no configured push destination",
    r"could not read (?:username|password)|permission to .{0,200} denied|not a git repository",
    r"pre-push (?:hook|script) (?:failed|exited|declined)",
)
_REFUSED = _any_of(
    r"authentication (?:failed|required)|permission denied \(|access ?denied|host key verification failed",
    r"bad credentials|invalid (?:credentials|api key)|not logged in|must be logged in|gh auth login|ENEEDAUTH",
    r"unable to locate credentials|requested access to the resource is denied|\(forbidden\)",
    r"(?:http\S{0,9}|error|code)[: ]{1,3}E?(?:400|401|403|404|405|422)\b|\b40[13] (?:unauthorized|forbidden)",
    r"could not resolve host|couldn't connect to server|failed to connect to|connection refused",
    r"cannot publish over|a pull request for branch .{0,300} already exists|no commits between",
)
_NOT_FOUND = re.compile(
    r"^(?:\S*/)?(?:ba|z|da)?sh: (?:line )?(?:\d+: )?(?:\S*/)?(\S+): (?:command not found|not found|No such file)",
    re.MULTILINE,
)
_NO_SUCH_TARGET = re.compile(
    r"^(?:make: \*+ No rule to make target|npm \S+ Missing script:) .([\w:-]+).(?!,)", re.MULTILINE
)
_ERROR = _any_of(
    r"^\W{0,9}(?:error|fatal|failed|panic|traceback)\b|\b(?:error|fatal): |npm (?:ERR!|error)|^curl: \(\d+\)|\*\*\* ",
    r"\"errors?\" ?: ?(?!null|false|\[\]|\"\"|0| )|\"(?:ok|success)\" ?: ?false|^[45]\d\d$|^HTTP/[\d.]+ [45]\d\d",
    r"\b(?:bad request|unauthorized|forbidden|too many requests|command not found)\b|\"not found\"|\b404 not found",
    r"\b(?:deploy|deployment|upload|release|migration|push|publish) failed|\bfailed to ",
)
_PULL_REQUEST = re.compile(
    r"https?://[\w.:/-]{1,300}/(?:pull|merge_requests)/(\d{1,9})\b|^number:\t(\d{1,9})$|\"number\": ?(\d{1,9})\b",
    re.MULTILINE,
)
_COMMIT = re.compile(r"^\[(?:detached HEAD|\S+)(?: \([^)\n]{1,40}\))? ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)
_PUSHED_COMMIT = re.compile(r"^[ +]*[0-9a-f]{7,64}\.{2,3}([0-9a-f]{7,64}) +\S+ -> (?!origin/)", re.MULTILINE)

_SINGLE_STEP = word_set(
    "git gh glab curl wget http https npm pnpm yarn cargo twine docker podman gem psql mysql kubectl helm aws gcloud "
    "az scp rsync stripe uv poetry alembic"
)
"""Programs that stop at a refusal. A script may have done half of its work before it met one."""


def _plain(output: str) -> str:
    if len(output) > 2 * READ_AT_EACH_END:
        output = f"{output[:READ_AT_EACH_END]}\n{output[-READ_AT_EACH_END:]}"
    return without_escapes(output).replace("\r\n", "\n").replace("\r", "\n")


def _without_commit_subjects(output: str) -> str:
    return _COMMIT.sub("", _plain(output))


def is_refusal(command: Command, output: str) -> bool:
    """Whether the output shows for certain that none of the command's effects happened."""
    if not command.effects or len(output) > 2 * READ_AT_EACH_END:
        return False
    text = _without_commit_subjects(output)
    if re.search(_OUTCOME_UNKNOWN, text) or re.search(_PUSHED, text) or re.search(_ACCEPTED, text):
        return False
    first, *others = command.effects
    if first.program == "git push" and re.search(_PUSH_REFUSED, text):
        # Only `&&` keeps the later effects from running, and a second push may be the one that was refused.
        return not others or not (first.masked or any(other.program == "git push" for other in others))
    return not others and (_never_started(first, text) or _was_refused(first, text))


def _never_started(effect: Effect, text: str) -> bool:
    if effect.program.split()[0] in _NOT_FOUND.findall(text):
        return True
    found = [action for name in _NO_SUCH_TARGET.findall(text) for action in actions_of_name(name)]
    return effect.program.startswith(("make", "npm")) and any(action.detail == effect.kind for action in found)


def _was_refused(effect: Effect, text: str) -> bool:
    program, *subcommands = effect.program.split()
    runs_script = program in ("npm", "pnpm", "yarn") and subcommands != ["publish"]
    ending = "\n".join(text.rstrip().rsplit("\n", LINES_OF_A_REFUSAL)[-LINES_OF_A_REFUSAL:])
    return effect.last and program in _SINGLE_STEP and not runs_script and bool(re.search(_REFUSED, ending))


def hides_failure(command: Command, output: str) -> bool:
    """Whether exit code 0 proves nothing: an effect's own status was masked, and the output does not clear it."""
    masked = [effect.program for effect in command.effects if effect.masked]
    if not masked:
        return False
    text = _without_commit_subjects(output)
    if masked == ["git push"] and re.search(_PUSHED, text):
        # The push reported its own result, so other errors belong to other commands.
        return bool(re.search(_PUSH_REFUSED, text) or re.search(_OUTCOME_UNKNOWN, text))
    if any(effect.unobserved for effect in command.effects):
        return True
    return any(re.search(pattern, text) for pattern in (_ERROR, _OUTCOME_UNKNOWN, _REFUSED, _PUSH_REFUSED))


def pull_request_in(command: Command, output: str) -> str | None:
    """The number of the pull request that the command created or showed, as `#123`."""
    match = _PULL_REQUEST.search(_plain(output)) if command.names_pull_request else None
    return f"#{match[1] or match[2] or match[3]}" if match else None


def commits_in(command: Command, output: str) -> list[tuple[str, str]]:
    """The id and subject of each commit that the command made."""
    return _COMMIT.findall(_plain(output)) if command.commits else []


def result_id_in(command: Command, output: str) -> str | None:
    """The pull request that a command with an outside effect made, or else the commit that it pushed."""
    pushed = _PUSHED_COMMIT.search(_plain(output))
    return pull_request_in(command, output) or (pushed[1] if pushed else None)
