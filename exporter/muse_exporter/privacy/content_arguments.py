"""Which arguments of which programs are a file's contents, a program's source, a request's body or a prompt."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from muse_exporter.privacy.shell_words import Word


class _Takes(NamedTuple):
    """Where a program takes content. The texts are patterns."""

    option: str = "(?!)"
    """Options whose value is content."""
    operand: str = "(?!)"
    """How an operand starts that is content."""
    subcommand: str = "(?!)"
    """Words after which every operand is content."""
    spares_files: bool = True
    """An operand that looks like a file's name or a number stays."""


_QUOTED = r""".*?["'\\]"""
_SUBCOMMANDS = r"(?:exec|run|resume|chat|ask|review|login|logout|serve|pull|list|mcp|config|session)\Z"
_SED_THAT_PRINTS = r"""["']?(?:[\d$,+~]+[pdq];? ?)*["']?\Z"""
_PROGRAMS = {
    r"python[\d.]*|pypy3?|py|ipython|manage\.py|\$\{?\w+\}?": _Takes(r"-[BEIOPSbdiqsu]*c|--command"),
    r"node(?:js)?|tsx|ts-node|bun": _Takes("-pe|-[ep]|--print"),
    r"perl|ruby": _Takes(r"-[0-9Wacilnpstw]*[eE]"),
    r"php": _Takes("-[rRBE]"),
    r"R|Rscript|julia|lua(?:jit)?|osascript|elixir|iex|mix|erl|groovy|scala|kotlin|swift|ghci?|clojure|clj|bb|racket"
    r"|guile|raku|gnuplot|dc|gdb|expect|n?vim?|ex": _Takes("-[ceE]|-ex|-eval", r"""["']?\+"""),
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
    r"jq": _Takes(operand=r".*?[={]"),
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
    subcommand=r"(?:\w+[:-])?eval",
)
_AFTER_SUBCOMMAND = _Takes(operand=".", spares_files=False)
_PROGRAM = re.compile(rf"(?:\S*/)?(?:{'|'.join(f'({names})' for names in _PROGRAMS)})(?:\.exe|@[\w.]+)?")
_TAKES = list(_PROGRAMS.values())
_NAMES_A_SETTING = re.compile(r"--(?:model|provider|profile|sandbox|cwd|cd|resume|[\w-]+-(?:mode|format|id))|-[mC]")
_NO_CONTENT = re.compile(r"@[\w~./-]+|-.*")
_FILE_OR_NUMBER = re.compile(rf"[\w~./-]*\.[a-z]{{1,5}}|[\d:]+|{_NO_CONTENT.pattern}")


def may_take_content(word: str) -> bool:
    """Whether a bare word is a program, a subcommand or an option that content may follow."""
    if word.startswith("-"):
        return bool(re.match(_ANY_PROGRAM.option, word))
    return bool(_PROGRAM.fullmatch(word) or re.fullmatch(_ANY_PROGRAM.subcommand, word))


def content_of(words: Sequence[Word]) -> Iterator[Word]:
    """The words, or ends of words, that are content.

    A program counts wherever it stands, which sees through any wrapper, known or not.
    """
    takers, previous, just_named = {_ANY_PROGRAM}, "", None
    for word in words:
        for takes in takers:
            if part := _content_part(takes, word, previous, follows_program=takes is just_named):
                yield part
        if any(re.fullmatch(takes.subcommand, word.text) for takes in takers):
            takers.add(_AFTER_SUBCOMMAND)
        program = _PROGRAM.fullmatch(word.text.strip("\"'\\"))
        if program and program.lastindex:
            just_named = _TAKES[program.lastindex - 1]
            takers.add(just_named)
        elif not word.text.startswith("-"):
            just_named = None
        previous = word.text


def _content_part(takes: _Takes, word: Word, previous: str, *, follows_program: bool) -> Word | None:
    if previous.startswith("-") and re.fullmatch(takes.option, previous):
        # `-c` is Python's own in `python -c a.b`, and takes a file's name in `python -m pytest -c a.ini`.
        spared = _NO_CONTENT if follows_program else _FILE_OR_NUMBER
        return None if spared.fullmatch(word.text) and " " not in word.text else word
    if not word.text.startswith("-"):
        if not re.match(takes.operand, word.text, re.DOTALL):
            return None
        is_setting = _NAMES_A_SETTING.fullmatch(previous) and word.text[0].isalnum()
        return None if is_setting or (takes.spares_files and _FILE_OR_NUMBER.fullmatch(word.text)) else word
    # A value may be joined to its option: `--data=a`, `-da=1`, `-e's/a/b/'`.
    joined = re.match(rf"""(?:{takes.option})(?:=|(?<!-\w\w)(?=\w+[=(]|[A-Z][A-Z])|(?=["'$]))""", word.text)
    if not joined and (joined := re.match(r"""-[\w-]+=?(?=["'])""", word.text)):
        joined = joined if re.match(takes.operand, word.text[joined.end() :], re.DOTALL) else None
    return joined and word.after(joined)
