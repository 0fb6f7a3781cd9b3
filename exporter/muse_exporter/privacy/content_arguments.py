"""Which arguments of which programs are a file's contents, a program's source, a request's body or a prompt."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from muse_exporter.privacy.shell_words import Word


class _Takes(NamedTuple):
    """Where a program takes content. Each field is a pattern."""

    option: str = "(?!)"
    """Options whose value is content."""
    operand: str = "(?!)"
    """How an operand starts that is content."""
    subcommand: str = "(?!)"
    """Words after which every operand is content."""


_QUOTED = r""".*?["'\\]"""
_SUBCOMMANDS = r"(?:exec|run|resume|chat|ask|review|login|logout|serve|pull|list|mcp|config|session)\Z"
_SED_THAT_PRINTS = r"""["']?(?:[\d$,+~]+[pdq];? ?)*["']?\Z"""
_PROGRAMS = {
    r"python[\d.]*|pypy3?|py|ipython|manage\.py|\$\{?\w+\}?": _Takes(r"-[BEIOPSbdiqsu]*c|--command"),
    r"node(?:js|\d+)?|tsx|ts-node|bun|coffee|qjs": _Takes("-pe|-[ep]|--print"),
    r"(?:perl|j?ruby|irb)[\d.]*": _Takes(r"-[0-9Wacilnpstw]*[eE]"),
    r"php[\d.]*": _Takes("-[rRBE]"),
    r"R|Rscript|julia|lua(?:jit|[\d.]*)|osascript|elixir|iex|mix|erl|groovy|scala|kotlin|swift|ghci?|clojure|clj"
    r"|bb|racket|guile|raku|gnuplot|dc|gdb|nu|xonsh|expect|n?vim?|ex": _Takes("-[ceE]|-ex|-eval", r"""["']?\+"""),
    r"pwsh|powershell|cmd": _Takes(operand="[^/]"),
    r"Set-Content|Add-Content|Out-File|apply_?patch|apply-patch|[gmn]?awk|sd|send-keys": _Takes(operand="."),
    r"psql|mysql|mariadb|mongo(?:sh)?|cqlsh|sqlcmd|snowsql|clickhouse(?:-client)?|trino": _Takes(
        "-[AtXNBs]*[ceqQ]|--command|--execute|--query"
    ),
    r"sqlite3?|duckdb": _Takes("-c|-cmd", _QUOTED, subcommand="[^-].*"),
    r"bq|rails|deno|ed": _Takes(operand=_QUOTED, subcommand="query|runner|r"),
    r"(?:redis|valkey)-cli": _Takes(
        operand=_QUOTED, subcommand=r"(?i:\w*set\w*|[lr]push|[sxz]add|append|publish|eval)"
    ),
    r"yq": _Takes(operand=f"{_QUOTED}|.*?="),
    r"(?:go)?jq": _Takes(operand=r".*?[={]"),
    r"g?sed": _Takes(
        "--expression", rf"(?!{_SED_THAT_PRINTS})(?:{_QUOTED}|[\d,$]*[sy]([^\w\s]).*\1.*\1|[\d$]+[aic]|/.*/[aics])"
    ),
    r"curl": _Takes("-[fikLsSv]*[dF]|--json|--form(?:-string)?"),
    r"wget": _Takes("--(?:post|body)-data"),
    r"https?|xh": _Takes("--raw", r"""["']?[\w.\[\]-]+:?="""),
    r"gh|glab": _Takes("-[bfFd]|--(?:raw-)?field|--notes|--description"),
    r"kubectl|oc": _Takes("-p"),
    r"muse|claude(?:-code)?|codex|gemini(?:-cli)?|aider|opencode|goose|cursor-agent|copilot|amp|qwen|crush|droid|cline"
    r"|llm|ollama|sgpt|aichat|mods|openai|q": _Takes("-[pq]|--message|--msg|--print", f"(?!{_SUBCOMMANDS})."),
}
_ANY_PROGRAM = _Takes(
    r"--(?:[\w-]{0,30}-)?(?:prompt|instructions?|body|contents?|payload)|--data(?:-(?:raw|binary|ascii|urlencode))?"
    r"|--(?:system|text|eval|evaluate|execute|expr|expression|code|sql|patch|from-literal)",
    r"""\w*PROMPT=|(?:[\w-]+=)?\$?["']\s*(?:\[?\{\s*\\?"|\*\*\* Begin Patch|diff --git |--- a/|<\?xml)""",
    subcommand=r"(?:\w+:)?eval",
)
_AFTER_SUBCOMMAND = _Takes(operand=".")
_PROGRAM = re.compile(rf"(?:\S*/)?(?:{'|'.join(f'({names})' for names in _PROGRAMS)})(?:\.exe|@[\w.]+)?")
_TAKES = list(_PROGRAMS.values())
_NAMES_A_SETTING = re.compile(r"--(?:model|provider|profile|sandbox|cwd|cd|resume|[\w-]+-(?:mode|format|id))|-[mC]")
# Not any ending, since `process.env` and `User.count` are programs.
_EXTENSIONS = (
    "awk|bak|c|cc|cfg|conf|cpp|css|csv|db|diff|go|h|html|ini|java|jsonl?|kt|lock|log|lua|md|patch|php|pl|py|rb|rs|rst"
    "|sed|sh|sql|toml|tsv|txt|xml|ya?ml|[cm]?[jt]sx?"
)
_FILE_OR_NUMBER = re.compile(rf"[\w~./-]*\.(?:{_EXTENSIONS})|@[\w~./-]+|[\d:]+|-.*")


def may_take_content(word: str) -> bool:
    """Whether a bare word is a program, a subcommand or an option that content may follow."""
    if word.startswith("-"):
        return bool(re.match(_ANY_PROGRAM.option, word))
    return bool(_PROGRAM.fullmatch(word) or re.fullmatch(_ANY_PROGRAM.subcommand, word))


def content_of(words: Sequence[Word]) -> Iterator[Word]:
    """The words, or ends of words, that are content.

    A program counts wherever it stands, which sees through any wrapper, known or not.
    """
    takers, previous = {_ANY_PROGRAM}, ""
    for word in words:
        for takes in takers:
            if part := _content_part(takes, word, previous):
                yield part
        if any(re.fullmatch(takes.subcommand, word.text) for takes in takers):
            takers.add(_AFTER_SUBCOMMAND)
        program = _PROGRAM.fullmatch(word.text.strip("\"'\\"))
        if program and program.lastindex:
            takers.add(_TAKES[program.lastindex - 1])
        previous = word.text


def _content_part(takes: _Takes, word: Word, previous: str) -> Word | None:
    if previous.startswith("-") and re.fullmatch(takes.option, previous):
        return None if _FILE_OR_NUMBER.fullmatch(word.text) and " " not in word.text else word
    if not word.text.startswith("-"):
        if not re.match(takes.operand, word.text, re.DOTALL):
            return None
        is_setting = _NAMES_A_SETTING.fullmatch(previous) and word.text[0].isalnum()
        return None if is_setting or _FILE_OR_NUMBER.fullmatch(word.text) else word
    # A value may be joined to its option: `--data=a`, `-da=1`, `-e's/a/b/'`.
    joined = re.match(rf"""(?:{takes.option})(?:=|(?<!-\w\w)(?=\w+[=(]|[A-Z][A-Z])|(?=["'$]))""", word.text)
    if not joined and (joined := re.match(r"""-[\w-]+=?(?=["'])""", word.text)):
        joined = joined if re.match(takes.operand, word.text[joined.end() :], re.DOTALL) else None
    return joined and word.after(joined)
